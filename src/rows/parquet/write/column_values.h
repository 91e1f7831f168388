#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "rows/bytes/buffer.h"
#include "rows/parquet/footer.h"

namespace howdah::rows::parquet {

/// Consecutive rows of one column, before they are a page.
struct ColumnValues {
  /// For each row a byte: 0 for null, else 1.
  Buffer present;
  /// The values as a plain page has them, but with a whole byte for each boolean.
  Buffer plain;
  std::size_t nulls = 0;

  [[nodiscard]] std::size_t rows() const { return present.size(); }
  [[nodiscard]] std::size_t size() const { return present.size() + plain.size(); }

  void append(const ColumnValues& more) {
    present.append(more.present.view());
    plain.append(more.plain.view());
    nulls += more.nulls;
  }
  void clear() {
    present.recycle();
    plain.recycle();
    nulls = 0;
  }
};

/// The bytes of each of a field's values; 0 where each starts with its length.
inline std::size_t width_of(const Field& field) {
  switch (field.physical) {
    case Physical::boolean:
      return 1;
    case Physical::int32:
    case Physical::float32:
      return 4;
    case Physical::int64:
    case Physical::float64:
      return 8;
    default:
      return field.width;
  }
}

/// Takes the first value off `plain`, and gives it without its length.
inline std::string_view take_value(std::string_view& plain, std::size_t width) {
  if (width == 0) {
    std::uint32_t length = 0;
    std::memcpy(&length, plain.data(), sizeof length);
    plain.remove_prefix(sizeof length);
    width = length;
  }
  const std::string_view value(plain.begin(), plain.begin() + width);
  plain.remove_prefix(width);
  return value;
}

}  // namespace howdah::rows::parquet
