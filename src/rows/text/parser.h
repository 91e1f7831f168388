// From text to values. The text is whole rows, ends with a line end, and is followed by padding.
// Every function throws BadRow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rows/row.h"
#include "rows/text/layout.h"

namespace howdah::rows {

struct FirstRow {
  /// The text of each field, null or not; in JSON, the keys of an object and else empty strings.
  std::vector<std::string> fields;
  bool has_keys = false;
  /// With its line end.
  std::size_t length = 0;
};

struct Parsed {
  std::uint64_t rows = 0;
  /// How much of the text they took.
  std::size_t length = 0;
};

/// The row that `text` starts with, which tells the columns.
FirstRow parse_first_row(const Layout& layout, std::string_view text);

/// Gives `sink` the rows of `text`, and looks no further than the first `limit`. A blank line is an
/// empty field where there is one column of delimited text, and otherwise no row. Where the
/// columns have types, values come in the forms of column_type.h.
Parsed parse_rows(const Layout& layout, const Columns& columns, std::string_view text,
                  std::uint64_t limit, const BatchSink& sink);

/// The same two for `Syntax::json`.
FirstRow parse_first_json_row(std::string_view text);
Parsed parse_json_rows(const Columns& columns, std::string_view text, std::uint64_t limit,
                       const BatchSink& sink);

/// From `start` up to the next line end, which there must be.
std::string_view line_at(std::string_view text, std::size_t start);

/// The offset after the line end at `end`.
inline std::size_t after_line_end(std::string_view text, std::size_t end) {
  return end + (text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n' ? 2 : 1);
}

[[noreturn]] void refuse_width(std::size_t offset, std::size_t found, std::size_t expected);
[[noreturn]] void refuse_too_many_columns();

}  // namespace howdah::rows
