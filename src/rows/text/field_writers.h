// How each syntax writes a row. Only the formatter includes this.
#pragma once

// Values are short, so they are copied with the vectors that every CPU of the architecture has.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "rows/bytes/buffer.h"
#include "rows/row.h"
#include "rows/text/layout.h"
#include "rows/text/null_matcher.h"
#include "rows/text/sqoop2_escapes.h"
#include "rows/text/type_forms.h"
#include "rows/types/json_literal.h"

namespace howdah::rows::fields {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::FixedTag<std::uint8_t, 16>;
using Bytes = hn::Vec<Tag>;

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

inline Bytes repeated(char byte) { return hn::Set(Tag(), static_cast<std::uint8_t>(byte)); }

/// Copies `text`, and perhaps padding, to `out`. Returns whether it holds a control character,
/// or one of `special`, which is when it may need quotes or escapes.
template <class... Special>
HWY_INLINE bool copy_and_check(std::string_view text, char* out, Special... special) {
  const auto copy = [&](std::size_t at) HWY_ATTR {
    const Bytes bytes = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(text.data()) + at);
    hn::StoreU(bytes, Tag(), reinterpret_cast<std::uint8_t*>(out) + at);
    auto found = hn::Eq(hn::Min(bytes, repeated(' ' - 1)), bytes);
    ((found = hn::Or(found, hn::Eq(bytes, special))), ...);
    return hn::BitsFromMask(Tag(), found);
  };
  if (HWY_LIKELY(text.size() <= 16)) return (copy(0) & ((1U << text.size()) - 1)) != 0;
  std::uint64_t found = 0;
  std::size_t at = 0;
  for (; at + 32 < text.size(); at += 32) found |= copy(at) | copy(at + 16);
  const std::uint64_t last = copy(at) | (copy(at + 16) << 16U);
  return (found | (last & ((std::uint64_t{1} << (text.size() - at)) - 1))) != 0;
}

inline char* put(std::string_view text, char* out) { return out + text.copy(out, text.size()); }

HWY_INLINE std::string_view text_or(const Value& value, std::string_view null_text) {
  return {value.is_null() ? null_text.data() : value.data,
          value.is_null() ? null_text.size() : value.size};
}

inline bool starts_with_mark(std::span<const Value> row) {
  return !row.front().is_null() && row.front().text().starts_with(byte_order_mark);
}

/// Why a Fields class cannot hold a value of its row.
struct Refusal {
  const Value* value = nullptr;
  std::string_view cause;
};

// Each Fields class writes one row at `out` and returns its end, or null once it has set a Refusal.

class QuotedFields {
 public:
  static constexpr std::size_t max_growth = 2;

  QuotedFields(char delimiter, std::string_view null_text)
      : delimiter_(delimiter), null_text_(null_text), null_(null_text) {}

  HWY_INLINE char* write(std::span<const Value> row, char* out) const {
    const Bytes delimiter = repeated(delimiter_);
    const Bytes quote = repeated('"');
    if (HWY_UNLIKELY(could_mislead(row, out))) {
      out = write_quoted(row.front().text(), out);
      *out++ = delimiter_;
      row = row.subspan(1);
    }
    for (const Value& value : row) {
      const std::string_view text = text_or(value, null_text_);
      const unsigned doubts = static_cast<unsigned>(copy_and_check(text, out, delimiter, quote)) |
                              static_cast<unsigned>(null_.matches(text)) |
                              static_cast<unsigned>(text.empty());
      const bool in_doubt = (doubts & static_cast<unsigned>(!value.is_null())) != 0;
      out = HWY_UNLIKELY(in_doubt) && needs_quotes(text) ? write_quoted(text, out)
                                                         : out + text.size();
      *out++ = delimiter_;
    }
    out[-1] = '\n';
    return out;
  }

 private:
  /// Whether, at the start of a file and without quotes, the first value would be taken for a byte
  /// order mark, or for several columns with another delimiter.
  HWY_INLINE static bool could_mislead(std::span<const Value> row, char* scratch) {
    if (row.front().is_null()) return false;
    const std::string_view text = row.front().text();
    static_assert(other_delimiters == ";\t|\x01", "the others must be control characters");
    return text.starts_with(byte_order_mark) ||
           (row.size() == 1 && copy_and_check(text, scratch, repeated(';'), repeated('|')) &&
            text.find_first_of(other_delimiters) != std::string_view::npos);
  }

  [[nodiscard]] bool needs_quotes(std::string_view text) const {
    return text.contains(delimiter_) || text.contains('"') || text.contains('\n') ||
           text.contains('\r') || text.empty() || text == null_text_;
  }

  static char* write_quoted(std::string_view text, char* out) {
    *out++ = '"';
    for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
      out = put(text.substr(0, quote + 1), out);
      *out++ = '"';
      text.remove_prefix(quote + 1);
    }
    out = put(text, out);
    *out++ = '"';
    return out;
  }

  char delimiter_;
  std::string_view null_text_;
  NullMatcher null_;
};

class EscapedFields {
 public:
  static constexpr std::size_t max_growth = 2;

  EscapedFields(char delimiter, std::string_view null_text, Refusal& refusal)
      : delimiter_(delimiter), null_text_(null_text), refusal_(refusal) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes backslash = repeated('\\');
    const Bytes delimiter = repeated(delimiter_);
    // In COPY's format a backslash before any other character leaves it as it is.
    if (starts_with_mark(row)) *out++ = '\\';
    for (const Value& value : row) {
      if (value.is_null()) {
        out = put(null_text_, out);
      } else {
        char* const start = out;
        out = copy_and_check(value.text(), out, backslash, delimiter)
                  ? write_escaped(value.text(), out)
                  : out + value.size;
        if (std::string_view(start, out) == null_text_) {
          refusal_ = {&value,
                      "is the text for null, which tsv cannot tell from null; choose another "
                      "--input-null, or --null for stored files"};
          return nullptr;
        }
      }
      *out++ = delimiter_;
    }
    out[-1] = '\n';
    return out;
  }

 private:
  char* write_escaped(std::string_view text, char* out) const {
    for (const char byte : text) {
      switch (byte) {
        case '\\':
          out = put("\\\\", out);
          break;
        case '\t':
          out = put("\\t", out);
          break;
        case '\n':
          out = put("\\n", out);
          break;
        case '\r':
          out = put("\\r", out);
          break;
        default:
          if (byte == delimiter_) *out++ = '\\';
          *out++ = byte;
      }
    }
    return out;
  }

  char delimiter_;
  std::string_view null_text_;
  Refusal& refusal_;
};

/// Without quotes or escapes, whatever would be read as something else is refused.
class PlainFields {
 public:
  static constexpr std::size_t max_growth = 1;

  PlainFields(char delimiter, std::string_view null_text, Refusal& refusal)
      : delimiter_(delimiter), null_text_(null_text), null_(null_text), refusal_(refusal) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes delimiter = repeated(delimiter_);
    if (HWY_UNLIKELY(starts_with_mark(row))) {
      refusal_ = {row.data(),
                  "starts with a byte order mark, which readers drop; use --dialect csv"};
      return nullptr;
    }
    for (const Value& value : row) {
      const std::string_view text = text_or(value, null_text_);
      const unsigned doubts = static_cast<unsigned>(copy_and_check(text, out, delimiter)) |
                              static_cast<unsigned>(null_.matches(text));
      const bool in_doubt = (doubts & static_cast<unsigned>(!value.is_null())) != 0;
      if (HWY_UNLIKELY(in_doubt) && !objection(text).empty()) {
        refusal_ = {&value, objection(text)};
        return nullptr;
      }
      out += text.size();
      *out++ = delimiter_;
    }
    out[-1] = '\n';
    return out;
  }

 private:
  [[nodiscard]] std::string_view objection(std::string_view text) const {
    if (text == null_text_) {
      return "is the text for null, which this dialect cannot tell from null; choose another "
             "--null";
    }
    if (text.contains('\n') || text.contains('\r')) {
      return "holds a line end, which this dialect cannot escape; use --dialect csv, tsv or sqoop2";
    }
    return text.contains(delimiter_) ? "holds the delimiter, which this dialect cannot escape; "
                                       "choose another --stored-delimiter"
                                     : "";
  }

  char delimiter_;
  std::string_view null_text_;
  NullMatcher null_;
  Refusal& refusal_;
};

/// Sqoop2 reads text without quotes, but no number with them. So a value of unknown type gets them
/// only if it needs them.
class Sqoop2Fields {
 public:
  static constexpr std::size_t max_growth = 2;

  Sqoop2Fields(char delimiter, std::string_view null_text, std::span<const ColumnType> types)
      : delimiter_(delimiter), null_text_(null_text), null_(null_text), types_(types) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes delimiter = repeated(delimiter_);
    const Bytes quote = repeated('\'');
    const Bytes double_quote = repeated('"');
    const Bytes backslash = repeated('\\');
    bool has_mark = starts_with_mark(row);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Value& value = row[column];
      const std::string_view text = text_or(value, null_text_);
      const bool is_quoted = !types_.empty() && !value.is_null() && has_quotes(types_[column].type);
      const bool is_special = copy_and_check(text, is_quoted ? out + 1 : out, delimiter, quote,
                                             double_quote, backslash);
      const unsigned doubts = static_cast<unsigned>(is_special) |
                              static_cast<unsigned>(null_.matches(text)) |
                              static_cast<unsigned>(text.empty()) | static_cast<unsigned>(has_mark);
      if ((doubts & static_cast<unsigned>(!value.is_null())) != 0) {
        out = write_quoted(text, out);
      } else if (is_quoted) {
        out[0] = out[text.size() + 1] = '\'';
        out += text.size() + 2;
      } else {
        out += text.size();
      }
      *out++ = delimiter_;
      has_mark = false;
    }
    out[-1] = '\n';
    return out;
  }

 private:
  static bool has_quotes(Type type) { return type != Type::boolean && !is_number(type); }

  static char* write_quoted(std::string_view text, char* out) {
    static constexpr auto letters = [] {
      std::array<char, 256> table{};
      for (std::size_t i = 0; i < sqoop2_letters.size(); ++i) {
        table[static_cast<unsigned char>(sqoop2_meanings[i])] = sqoop2_letters[i];
      }
      return table;
    }();
    *out++ = '\'';
    for (const char byte : text) {
      const char letter = letters[static_cast<unsigned char>(byte)];
      if (letter != 0) *out++ = '\\';
      *out++ = letter != 0 ? letter : byte;
    }
    *out++ = '\'';
    return out;
  }

  char delimiter_;
  std::string_view null_text_;
  NullMatcher null_;
  std::span<const ColumnType> types_;
};

class JsonFields {
 public:
  static constexpr std::size_t max_growth = 6;

  JsonFields(std::span<const Buffer> prefixes, std::span<const ColumnType> types)
      : prefixes_(prefixes), types_(types) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes quote = repeated('"');
    const Bytes backslash = repeated('\\');
    const char* const start = out;
    const Buffer* prefix = prefixes_.data();
    for (const Value& value : row) {
      copy_and_check(prefix->view(), out);
      out += prefix++->size();
      if (value.is_null()) {
        out = put("null", out);
      } else if (!types_.empty() &&
                 is_json_literal(types_[&value - row.data()].type, value.text())) {
        out = put(value.text(), out);
      } else if (copy_and_check(value.text(), out + 1, quote, backslash)) {
        out = write_escaped(value.text(), out, start);
      } else {
        out[0] = out[value.size + 1] = '"';
        out += value.size + 2;
      }
    }
    return put(prefixes_.front().view().starts_with('{') ? "}\n" : "]\n", out);
  }

 private:
  /// Gives up once the row is too long, so that it does not fill memory before it is refused.
  static char* write_escaped(std::string_view text, char* out, const char* row_start) {
    static const auto escapes = [] {
      std::array<std::string, 0x80> quoted;
      for (std::size_t byte = 0; byte < quoted.size(); ++byte) {
        append_json_string(quoted[byte], std::string(1, static_cast<char>(byte)));
        quoted[byte] = quoted[byte].substr(1, quoted[byte].size() - 2);
      }
      return quoted;
    }();
    *out++ = '"';
    for (const char byte : text) {
      if (const auto code = static_cast<unsigned char>(byte);
          code >= ' ' && byte != '"' && byte != '\\') {
        *out++ = byte;
      } else {
        out = put(escapes[code], out);
        if (static_cast<std::size_t>(out - row_start) > max_row_bytes) break;
      }
    }
    *out++ = '"';
    return out;
  }

  std::span<const Buffer> prefixes_;
  std::span<const ColumnType> types_;
};

}  // namespace howdah::rows::fields
