#include "rows/text/layout.h"

#include <charconv>

#include "base/error.h"

namespace howdah::rows {
namespace {

std::optional<unsigned> parse_code(std::string_view digits, int base) {
  unsigned code = 0;
  const char* const end = digits.data() + digits.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end goes with it.
  const auto [stop, error] = std::from_chars(digits.data(), end, code, base);
  return error == std::errc() && stop == end ? std::optional(code) : std::nullopt;
}

char parse_delimiter(std::string_view flag, std::string_view text) {
  std::optional<unsigned> code;
  if (text.size() == 1) {
    code = static_cast<unsigned char>(text[0]);
  } else if (text == "\\t" || text == "tab") {
    code = '\t';
  } else if (text.starts_with("\\x") || text.starts_with("\\u")) {
    code = parse_code(text.substr(2), 16);
  } else if (text.starts_with('\\')) {
    code = parse_code(text.substr(1), 8);
  }
  if (!code || *code == 0 || *code > 0x7f || *code == '"' || *code == '\n' || *code == '\r') {
    fail(ErrorCode::usage,
         "{} must be one ASCII character other than a quote or line end, such as ';', '\\t' or "
         "'\\001', not '{}'",
         flag, text);
  }
  return static_cast<char>(*code);
}

}  // namespace

Layout make_layout(Syntax syntax, const LayoutOption& delimiter, const LayoutOption& null_text) {
  Layout layout{.syntax = syntax};
  if (syntax == Syntax::escaped) layout = {.syntax = syntax, .delimiter = '\t', .null_text = "\\N"};
  if (delimiter.value) {
    const char given = parse_delimiter(delimiter.flag, *delimiter.value);
    if (syntax == Syntax::json || (syntax == Syntax::escaped && given != '\t')) {
      fail(ErrorCode::usage, "{} applies only to csv", delimiter.flag);
    }
    layout.delimiter = given;
  }
  if (null_text.value) {
    if (syntax == Syntax::json) {
      fail(ErrorCode::usage, "{} does not apply to jsonl, which has its own null", null_text.flag);
    }
    layout.null_text = *null_text.value;
    if (layout.null_text.find_first_of({layout.delimiter, '"', '\n', '\r'}) != std::string::npos) {
      fail(ErrorCode::usage, "{} cannot hold the delimiter, a quote or a line end", null_text.flag);
    }
  }
  return layout;
}

std::string delimiter_name(char delimiter) {
  if (delimiter == '\t') return "\\t";
  if (delimiter < ' ') return fmt::format("\\{:03o}", static_cast<int>(delimiter));
  return {delimiter};
}

}  // namespace howdah::rows
