#include "rows/text/layout.h"

#include <cctype>

#include "base/error.h"
#include "base/number_in.h"

namespace howdah::rows {
namespace {

char parse_delimiter(std::string_view flag, std::string_view text) {
  std::optional<unsigned> code;
  if (text.size() == 1) {
    code = static_cast<unsigned char>(text[0]);
  } else if (text == "\\t" || text == "tab") {
    code = '\t';
  } else if (text.starts_with("\\x") || text.starts_with("\\u")) {
    code = number_in<unsigned>(text.substr(2), 16);
  } else if (text.starts_with('\\')) {
    code = number_in<unsigned>(text.substr(1), 8);
  }
  if (!code || *code == 0 || *code > 0x7f || *code == '"' || *code == '\n' || *code == '\r') {
    fail(ErrorCode::usage,
         "{} must be one ASCII character other than a quote or line end, such as ';', '\\t' or "
         "'\\001', not '{}'",
         flag, text);
  }
  return static_cast<char>(*code);
}

Layout usual_layout(Syntax syntax) {
  switch (syntax) {
    case Syntax::escaped:
      return {.syntax = syntax, .delimiter = '\t', .null_text = "\\N"};
    case Syntax::hive:
      return {.syntax = syntax, .delimiter = '\x01', .null_text = "\\N"};
    case Syntax::sqoop1:
      return {.syntax = syntax, .null_text = "null"};
    case Syntax::sqoop2:
      return {.syntax = syntax, .null_text = "NULL"};
    default:
      return {.syntax = syntax};
  }
}

/// Whether the delimiter could be taken for a part of an escape, or for a quote.
bool has_other_meaning(const Layout& layout) {
  const char byte = layout.delimiter;
  const bool is_in_escapes = byte == '\\' || std::isalnum(static_cast<unsigned char>(byte)) != 0;
  if (layout.syntax == Syntax::sqoop2) return is_in_escapes || byte == '\'';
  return layout.syntax == Syntax::escaped && is_in_escapes;
}

}  // namespace

Layout make_layout(Syntax syntax, const LayoutOption& delimiter, const LayoutOption& null_text) {
  Layout layout = usual_layout(syntax);
  if (delimiter.value) {
    if (syntax == Syntax::json) fail(ErrorCode::usage, "{} applies only to csv", delimiter.flag);
    layout.delimiter = parse_delimiter(delimiter.flag, *delimiter.value);
    if (has_other_meaning(layout)) {
      fail(ErrorCode::usage, "{} cannot be '{}', which quotes or escapes need in this dialect",
           delimiter.flag, layout.delimiter);
    }
  }
  if (null_text.value) {
    if (syntax == Syntax::json) {
      fail(ErrorCode::usage, "{} does not apply to jsonl, which has its own null", null_text.flag);
    }
    layout.null_text = *null_text.value;
  }
  const char quote = syntax == Syntax::sqoop2 ? '\'' : '"';
  if (layout.null_text.find_first_of({layout.delimiter, quote, '\n', '\r'}) != std::string::npos) {
    fail(ErrorCode::usage, "{} cannot hold the delimiter, a quote or a line end", null_text.flag);
  }
  if (syntax == Syntax::escaped && layout.delimiter != '\t' && layout.null_text.ends_with('\\')) {
    fail(ErrorCode::usage, "{} cannot end with a backslash, which would escape the delimiter",
         null_text.flag);
  }
  return layout;
}

std::string_view extension_of(Syntax syntax) {
  switch (syntax) {
    case Syntax::quoted:
      return ".csv";
    case Syntax::escaped:
      return ".tsv";
    case Syntax::json:
      return ".jsonl";
    default:
      return ".txt";
  }
}

std::string delimiter_name(char delimiter) {
  if (delimiter == '\t') return "\\t";
  if (delimiter < ' ') return fmt::format("\\{:03o}", static_cast<int>(delimiter));
  return {delimiter};
}

}  // namespace howdah::rows
