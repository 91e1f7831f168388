// Rows pass to and from every driver in the text format of PostgreSQL's COPY, one on each line.
// Values have the forms of column_type.h, but a driver may give a boolean as t or f.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rows/bytes/buffer.h"
#include "rows/database/session.h"
#include "rows/row.h"
#include "rows/text/formatter.h"
#include "rows/text/layout.h"
#include "rows/types/numbers.h"

namespace howdah::rows::database {

const Layout& copy_layout();

/// Makes that text from values that come one at a time.
class RowWriter {
 public:
  explicit RowWriter(std::size_t width) : formatter_(copy_layout(), {.count = width}) {}

  void add(const std::optional<Scalar>& value);
  /// Appends the values since the last row. Throws `limit` past `max_row_bytes`.
  void end_row(Buffer& text);

 private:
  Formatter formatter_;
  Buffer bytes_;
  std::vector<Value> values_;
};

/// The cursor of a driver whose statements give a value at a time, by `step` and `value`.
template <class Prepared>
class SteppedCursor final : public Cursor {
 public:
  template <class Connection>
  SteppedCursor(const Columns& columns, Connection& connection, const Statement& statement)
      : types_(columns.types), prepared_(connection, statement), writer_(columns.count) {}

  std::size_t fetch(Buffer& text) override {
    throw_if_cancelled();
    std::size_t rows = 0;
    for (; has_more_ && text.size() < fetch_size && (has_more_ = prepared_.step()); ++rows) {
      for (std::size_t column = 0; column < types_.size(); ++column) {
        writer_.add(prepared_.value(column, types_[column]));
      }
      writer_.end_row(text);
    }
    return rows;
  }

 private:
  std::vector<ColumnType> types_;
  Prepared prepared_;
  RowWriter writer_;
  bool has_more_ = true;
};

/// Hands a driver one row at a time, and knows which one it has refused.
class RowCounter {
 public:
  /// `text` is followed by padding. `take_many`, if given, is first offered the rows that are at
  /// hand, and gives how many of the first it has taken.
  void for_each(std::string_view text, std::size_t width,
                const std::function<void(std::span<const Value>)>& take,
                const std::function<std::size_t(std::span<const Value>)>& take_many = {});
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] std::optional<std::uint64_t> refused() const { return refused_; }

 private:
  std::uint64_t rows_ = 0;
  std::optional<std::uint64_t> refused_;
};

inline std::optional<std::string_view> text_of(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.text());
}

std::string binary_text(std::string_view bytes);
/// The bytes of such a text. Any other text stands for its own bytes.
std::string binary_value(std::string_view text);

template <class Float>
std::string float_text(Float number) {
  std::array<char, max_value_text> text{};
  return {text.data(), write_float(number, text.data())};
}

}  // namespace howdah::rows::database
