#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::rows {

enum class Syntax : std::uint8_t {
  /// RFC 4180: a value may be in double quotes, inside which a quote is doubled.
  quoted,
  /// PostgreSQL's COPY: a backslash escapes the delimiter, line ends and itself.
  escaped,
  /// An object or array on each line.
  json,
  /// Hive's and Sqoop 1's defaults have neither quotes nor escapes. They differ in their types.
  hive,
  sqoop1,
  /// A value may be in single quotes, and has backslash escapes.
  sqoop2,
};

/// Whether a line end can be inside a row. Where not, every line end is the end of a row.
constexpr bool rows_span_lines(Syntax syntax) { return syntax == Syntax::quoted; }

/// How rows are written as text.
struct Layout {
  Syntax syntax = Syntax::quoted;
  char delimiter = ',';
  /// A field that is exactly this, before quotes or escapes are undone, is null.
  std::string null_text;
};

/// An option as the user gave it, if at all.
struct LayoutOption {
  std::string_view flag;
  std::optional<std::string> value;
};

/// The usual layout of `syntax`, changed by the options. Throws `usage` if the result could not
/// tell every row from every other.
Layout make_layout(Syntax syntax, const LayoutOption& delimiter, const LayoutOption& null_text);

/// What the names of files in this syntax end with, such as ".csv".
std::string_view extension_of(Syntax syntax);

/// Delimiters that files use in place of a comma.
inline constexpr std::string_view other_delimiters = ";\t|\x01";

/// The delimiter as it is typed in an option.
std::string delimiter_name(char delimiter);

}  // namespace howdah::rows
