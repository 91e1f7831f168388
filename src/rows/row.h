// What every format reads into and writes from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "rows/column_type.h"

namespace howdah::rows {

/// The longest row, as it is read and as it is written, with one byte for its line end.
inline constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_columns = 100'000;
inline constexpr std::uint64_t all_rows = std::numeric_limits<std::uint64_t>::max();

/// A text or null. Its bytes belong to someone else, and are followed by `padding` readable ones.
struct Value {
  /// Null for a null.
  const char* data;
  std::size_t size;

  [[nodiscard]] bool is_null() const { return data == nullptr; }
  [[nodiscard]] std::string_view text() const { return {data, size}; }
};

struct Columns {
  std::size_t count = 0;
  /// One for each column, or none.
  std::vector<std::string> names;
  /// One for each column, or none where all that is known is text.
  std::vector<ColumnType> types;
};

/// Whole rows, one after another.
struct Batch {
  std::span<const Value> values;
  /// Where each row starts in the text that it was read from, or else its number in its lot.
  std::span<const std::uint32_t> offsets;
  /// No less than the sizes of the values together.
  std::size_t bytes = 0;
};

/// Takes batches in order. They are valid only during the call.
using BatchSink = std::function<void(const Batch&)>;

/// A row that cannot be read or written. Whoever knows the file and line turns it into an Error.
class BadRow : public Error {
 public:
  BadRow(std::size_t offset, std::string cause, ErrorCode code = ErrorCode::bad_input)
      : Error(code, std::move(cause)), offset_(offset) {}

  /// As in `Batch::offsets`.
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

}  // namespace howdah::rows
