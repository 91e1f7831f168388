#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "rows/bytes/buffer.h"
#include "rows/row.h"

namespace howdah::rows::parquet {

/// Where a value is in a text.
struct Cell {
  static constexpr std::uint32_t null_start = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t start = null_start;
  std::uint32_t size = 0;

  [[nodiscard]] Value in(const char* text) const {
    return {.data = start == null_start ? nullptr : text + start, .size = size};
  }
};

/// Consecutive entries of one column, as text. It has none at the column's end.
struct Slice {
  /// Its own, or that of a dictionary.
  std::shared_ptr<Buffer> text;
  std::vector<Cell> cells;
  /// The sizes of the cells together.
  std::size_t bytes = 0;
  /// One for each cell of a leaf of a nested column. There are no repetitions outside lists.
  std::vector<std::int16_t> definitions;
  std::vector<std::int16_t> repetitions;

  /// About the memory that it takes, or that its values will.
  [[nodiscard]] std::size_t weight() const { return bytes + (cells.size() * sizeof(Cell)); }
};

/// A column from its first row to its last. One thread at a time.
class SliceReader {
 public:
  virtual ~SliceReader() = default;
  /// A slice of about this weight. Errors name neither the file nor the column.
  virtual Slice read(std::size_t weight) = 0;
};

}  // namespace howdah::rows::parquet
