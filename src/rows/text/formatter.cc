#include "rows/text/formatter.h"

// Values are short, so they are copied with the vectors that every CPU of the architecture has.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "rows/text/null_matcher.h"

namespace howdah::rows {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::FixedTag<std::uint8_t, 16>;
using Bytes = hn::Vec<Tag>;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

Bytes repeated(char byte) { return hn::Set(Tag(), static_cast<std::uint8_t>(byte)); }

/// Copies `text`, and perhaps padding, to `out`. Returns whether it holds a control character,
/// `first` or `second`, which is when it may need quotes or escapes.
HWY_INLINE bool copy_and_check(std::string_view text, char* out, Bytes first, Bytes second) {
  const auto copy = [&](std::size_t at) HWY_ATTR {
    const Bytes bytes = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(text.data()) + at);
    hn::StoreU(bytes, Tag(), reinterpret_cast<std::uint8_t*>(out) + at);
    const auto is_control = hn::Eq(hn::Min(bytes, repeated(' ' - 1)), bytes);
    return hn::BitsFromMask(
        Tag(), hn::Or(is_control, hn::Or(hn::Eq(bytes, first), hn::Eq(bytes, second))));
  };
  if (HWY_LIKELY(text.size() <= 16)) return (copy(0) & ((1U << text.size()) - 1)) != 0;
  std::uint64_t found = 0;
  std::size_t at = 0;
  for (; at + 32 < text.size(); at += 32) found |= copy(at) | copy(at + 16);
  const std::uint64_t last = copy(at) | (copy(at + 16) << 16U);
  return (found | (last & ((std::uint64_t{1} << (text.size() - at)) - 1))) != 0;
}

char* put(std::string_view text, char* out) { return out + text.copy(out, text.size()); }

// Each Fields class writes one row at `out` and returns its end, or null if it cannot hold it.

class QuotedFields {
 public:
  static constexpr std::size_t max_growth = 2;

  QuotedFields(char delimiter, std::string_view null_text)
      : delimiter_(delimiter), null_text_(null_text), null_(null_text) {}

  HWY_INLINE char* write(std::span<const Value> row, char* out) const {
    const Bytes delimiter = repeated(delimiter_);
    const Bytes quote = repeated('"');
    if (HWY_UNLIKELY(could_mislead(row))) {
      out = write_quoted(row.front().text(), out);
      *out++ = delimiter_;
      row = row.subspan(1);
    }
    for (const Value& value : row) {
      const std::string_view text(value.is_null() ? null_text_.data() : value.data,
                                  value.is_null() ? null_text_.size() : value.size);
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
  static bool could_mislead(std::span<const Value> row) {
    if (row.front().is_null()) return false;
    const std::string_view text = row.front().text();
    return text.starts_with(byte_order_mark) ||
           (row.size() == 1 && std::ranges::any_of(other_delimiters, [&](char delimiter) {
              return text.contains(delimiter);
            }));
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

  explicit EscapedFields(std::string_view null_text) : null_text_(null_text) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes backslash = repeated('\\');
    // In COPY's format a backslash before any other character leaves it as it is.
    if (!row.front().is_null() && row.front().text().starts_with(byte_order_mark)) *out++ = '\\';
    for (const Value& value : row) {
      if (value.is_null()) {
        out = put(null_text_, out);
      } else {
        char* const start = out;
        out = copy_and_check(value.text(), out, backslash, backslash)
                  ? write_escaped(value.text(), out)
                  : out + value.size;
        if (std::string_view(start, out) == null_text_) return nullptr;
      }
      *out++ = '\t';
    }
    out[-1] = '\n';
    return out;
  }

 private:
  static char* write_escaped(std::string_view text, char* out) {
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
          *out++ = byte;
      }
    }
    return out;
  }

  std::string_view null_text_;
};

class JsonFields {
 public:
  static constexpr std::size_t max_growth = 6;

  explicit JsonFields(std::span<const Buffer> prefixes) : prefixes_(prefixes) {}

  char* write(std::span<const Value> row, char* out) const {
    const Bytes quote = repeated('"');
    const Bytes backslash = repeated('\\');
    const char* const start = out;
    const Buffer* prefix = prefixes_.data();
    for (const Value& value : row) {
      copy_and_check(prefix->view(), out, quote, quote);
      out += prefix++->size();
      if (value.is_null()) {
        out = put("null", out);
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
};

}  // namespace

Formatter::Formatter(Layout layout, Columns columns)
    : layout_(std::move(layout)),
      columns_(std::move(columns)),
      null_text_(layout_.null_text),
      row_overhead_(2 + (columns_.count * (4 + null_text_.size()))) {
  if (layout_.syntax != Syntax::json) return;
  const bool named = !columns_.names.empty();
  for (std::size_t column = 0; column < columns_.count; ++column) {
    std::string prefix(1, column > 0 ? ',' : named ? '{' : '[');
    if (named) {
      append_json_string(prefix, columns_.names[column]);
      prefix += ':';
    }
    prefixes_.emplace_back(prefix);
    row_overhead_ += prefix.size();
  }
}

template <class Fields>
void Formatter::append_rows(Fields fields, const Batch& batch, Buffer& out) const {
  char* const start =
      out.room((Fields::max_growth * batch.bytes) + (batch.offsets.size() * row_overhead_));
  char* next = start;
  const std::size_t width = columns_.count;
  const Value* row = batch.values.data();
  for (const std::uint32_t offset : batch.offsets) {
    char* const end = fields.write({row, width}, next);
    if (end == nullptr) {
      throw BadRow(offset, fmt::format("tsv cannot tell the text '{}' from null; choose another "
                                       "--input-null",
                                       layout_.null_text));
    }
    if (static_cast<std::size_t>(end - next) > max_row_bytes) {
      throw BadRow(
          offset, fmt::format("once written, the row is longer than {}", human_size(max_row_bytes)),
          ErrorCode::limit);
    }
    next = end;
    row += width;
  }
  out.grow(next - start);
}

void Formatter::append(const Batch& batch, Buffer& out) const {
  switch (layout_.syntax) {
    case Syntax::quoted:
      return append_rows(QuotedFields(layout_.delimiter, null_text_.view()), batch, out);
    case Syntax::escaped:
      return append_rows(EscapedFields(null_text_.view()), batch, out);
    default:
      return append_rows(JsonFields(prefixes_), batch, out);
  }
}

void Formatter::append_header(Buffer& out) const {
  const std::vector<Buffer> names(columns_.names.begin(), columns_.names.end());
  std::vector<Value> values;
  std::size_t bytes = 0;
  for (const Buffer& name : names) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
    values.push_back({.data = name.view().data(), .size = name.size()});
    bytes += name.size();
  }
  const std::uint32_t offset = 0;
  append({.values = values, .offsets = {&offset, 1}, .bytes = bytes}, out);
}

}  // namespace howdah::rows
