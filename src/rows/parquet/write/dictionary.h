#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "rows/bytes/buffer.h"

namespace howdah::rows::parquet {

/// Numbers the distinct values of a column in the order in which they come.
class Dictionary {
 public:
  /// As `width_of` gives it.
  explicit Dictionary(std::size_t width) : width_(width) {}

  /// Takes values off `plain`, which is followed by padding, and appends their numbers to
  /// `indices`. It stops after `count`, at the end, or when it has more than `max_entries`.
  void add(std::string_view& plain, std::size_t count, std::size_t max_entries,
           std::vector<std::uint32_t>& indices);
  void clear();

  [[nodiscard]] std::size_t entries() const { return starts_.size(); }
  /// The entries as a dictionary page has them.
  [[nodiscard]] std::string_view plain() const { return plain_.view(); }

 private:
  /// A value of up to eight bytes is told from others by its slot alone.
  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t size = 0;
    /// 0 in a free slot.
    std::uint32_t number = 0;
  };

  Slot& find(std::string_view value);
  void insert(std::string_view value, Slot& slot);
  void grow();

  std::size_t width_;
  Buffer plain_;
  /// Where each entry's bytes are in `plain_`.
  std::vector<std::uint32_t> starts_;
  /// A power of two, and at most a quarter full.
  std::vector<Slot> slots_;
};

}  // namespace howdah::rows::parquet
