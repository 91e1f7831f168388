#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rows/parquet/library.h"
#include "rows/parquet/write/column_values.h"
#include "rows/parquet/write/dictionary.h"
#include "rows/parquet/write/statistics.h"

namespace howdah::rows::parquet {

/// The rows that will be one page of a column. Sealing does all that can be done without knowing
/// the row group that they will join.
class ColumnPage {
 public:
  /// `field` must outlive this.
  explicit ColumnPage(const Field& field) : field_(&field), dictionary_(width_of(field)) {}

  [[nodiscard]] ColumnValues& values() { return values_; }
  /// About the bytes that it adds to a file.
  [[nodiscard]] std::size_t size() const;
  /// Numbers the values if few are distinct, and otherwise compresses them.
  void seal(PageMaker& maker);
  void clear();

  // Once it is sealed:
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  /// Null unless the values are numbered.
  [[nodiscard]] const Dictionary* dictionary() const {
    return is_indexed_ ? &dictionary_ : nullptr;
  }
  /// Each appends the page to `out`, and returns its length without compression. `numbers` has,
  /// for each entry of `dictionary()`, its number among the chunk's `entries`.
  std::size_t append_plain(PageMaker& maker, Buffer& out);
  std::size_t append_indexed(std::span<const std::uint32_t> numbers, std::size_t entries,
                             PageMaker& maker, Buffer& out);

 private:
  bool try_dictionary();
  void compress_plain(PageMaker& maker);

  const Field* field_;
  ColumnValues values_;
  Statistics statistics_;
  bool is_indexed_ = false;
  Dictionary dictionary_;
  std::vector<std::uint32_t> indices_;
  Buffer body_;
  /// The plain page, once it is made, and its length without compression.
  Buffer page_;
  std::size_t page_length_ = 0;
};

}  // namespace howdah::rows::parquet
