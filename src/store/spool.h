#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "store/reader.h"

namespace howdah {

/// Bytes that are needed later. Past a few megabytes, they wait in a private file without a name in
/// TMPDIR.
class Spool {
 public:
  Spool() = default;
  /// With another limit to what stays in memory.
  explicit Spool(std::size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  [[nodiscard]] std::uint64_t size() const { return on_disk_ + recent_.size(); }
  void append(std::string_view text);
  /// Drops everything from `size` on.
  void truncate(std::uint64_t size);
  void read(std::uint64_t begin, std::uint64_t end, const ByteSink& sink) const;

 private:
  void spill(std::string_view text);

  std::size_t memory_bytes_ = std::size_t{4} << 20U;
  Descriptor file_;
  /// For errors.
  std::string name_;
  std::uint64_t on_disk_ = 0;
  /// What follows the part on disk.
  std::string recent_;
};

}  // namespace howdah
