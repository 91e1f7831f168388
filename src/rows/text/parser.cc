#include "rows/text/parser.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "rows/bytes/buffer.h"
#include "rows/text/null_matcher.h"
#include "rows/text/scanner.h"

namespace howdah::rows {
namespace {

/// Text is parsed in windows small enough for their values to stay in the CPU's cache.
constexpr std::size_t window_size = std::size_t{8} << 10;

/// Undoes quotes and escapes. A value that needs no change stays where it is.
class FieldDecoder {
 public:
  explicit FieldDecoder(std::string_view text) : text_(text) {}

  /// For a field that starts with a quote.
  std::string_view unquote(std::string_view field) {
    field.remove_prefix(1);
    std::size_t quote = field.find('"');
    // The scanner has seen the closing quote, so there is one.
    if (quote + 1 == field.size()) return field.substr(0, quote);
    char* const start = room();
    char* next = start;
    while (quote + 1 != field.size()) {
      if (field[quote + 1] != '"') {
        throw BadRow(&field[quote] - text_.data(),
                     "text follows a closing quote; a quote inside quotes must be doubled");
      }
      next += field.copy(next, quote + 1);
      field.remove_prefix(quote + 2);
      quote = field.find('"');
    }
    return keep(start, next + field.copy(next, quote));
  }

  std::string_view unescape(std::string_view field) {
    if (!field.contains('\\')) return field;
    // The last is the start of a byte order mark that belongs to the value.
    constexpr std::string_view letters = "\\tnrbfv0\xef";
    constexpr std::string_view meanings("\\\t\n\r\b\f\v\0\xef", letters.size());
    char* const start = room();
    char* next = start;
    for (std::size_t at = 0; at < field.size(); ++at) {
      if (field[at] != '\\') {
        *next++ = field[at];
        continue;
      }
      const std::size_t escape = ++at < field.size() ? letters.find(field[at]) : letters.size();
      if (escape >= letters.size()) {
        throw BadRow(field.data() - text_.data(),
                     "a backslash starts no escape of tsv; if backslashes are plain text here, "
                     "use --format csv --delimiter '\\t'");
      }
      *next++ = meanings[escape];
    }
    return keep(start, next);
  }

  std::string_view decode(Syntax syntax, std::string_view field) {
    if (syntax == Syntax::escaped) return unescape(field);
    // An empty field is followed by a separator, which is no quote.
    return *field.data() == '"' ? unquote(field) : field;
  }

 private:
  /// All the room that can be needed is made at once, so that earlier values never move.
  char* room() { return decoded_.room(text_.size() - decoded_.size()); }
  std::string_view keep(const char* start, const char* end) {
    decoded_.grow(end - start);
    return {start, end};
  }

  std::string_view text_;
  Buffer decoded_;
};

/// The separators of a text, a window at a time.
class Windows {
 public:
  Windows(const Layout& layout, std::string_view text)
      : text_(text),
        scanner_(layout),
        offsets_(std::make_unique_for_overwrite<std::uint32_t[]>(window_size + padding)) {}

  [[nodiscard]] bool more() const { return scanned_ < text_.size(); }
  std::span<const std::uint32_t> next() {
    const std::size_t from = std::exchange(scanned_, scanned_ + window_size);
    return {offsets_.get(),
            scanner_.find_separators(text_.substr(0, scanned_), from, offsets_.get())};
  }

 private:
  std::string_view text_;
  Scanner scanner_;
  std::unique_ptr<std::uint32_t[]> offsets_;
  std::size_t scanned_ = 0;
};

[[noreturn]] void refuse_open_quote(std::size_t offset) {
  throw BadRow(offset, "a quote opens here and is never closed");
}

class DelimitedParser {
 public:
  DelimitedParser(const Layout& layout, std::size_t width, std::string_view text)
      : layout_(layout),
        width_(width),
        text_(text),
        decoder_(text),
        values_(std::make_unique_for_overwrite<Value[]>(window_size + width)),
        offsets_(std::make_unique_for_overwrite<std::uint32_t[]>(window_size)) {}

  Parsed parse(std::uint64_t limit, const BatchSink& sink) {
    Windows windows(layout_, text_);
    std::uint64_t total = 0;
    while (windows.more() && total < limit) {
      const std::size_t first = row_start_;
      const std::size_t rows = layout_.syntax == Syntax::quoted
                                   ? take<Syntax::quoted>(windows.next(), limit - total)
                                   : take<Syntax::escaped>(windows.next(), limit - total);
      if (open_fields_ >= width_) refuse_row();
      if (rows == 0) continue;
      sink({.values = {values_.get(), rows * width_},
            .offsets = {offsets_.get(), rows},
            .bytes = row_start_ - first});
      std::copy_n(values_.get() + (rows * width_), open_fields_, values_.get());
      total += rows;
    }
    if (total < limit && field_start_ < text_.size()) refuse_open_quote(field_start_);
    return {.rows = total, .length = row_start_};
  }

 private:
  /// Adds the fields that end at `separators`, and returns the number of rows that they complete.
  template <Syntax syntax>
  std::size_t take(std::span<const std::uint32_t> separators, std::uint64_t limit) {
    const NullMatcher null(layout_.null_text);
    const char* const text = text_.data();
    const char delimiter = layout_.delimiter;
    Value* row = values_.get();
    Value* next = row + open_fields_;
    std::size_t start = field_start_;
    std::size_t rows = 0;
    for (const std::size_t end : separators) {
      const std::string_view field(text + start, end - start);
      const bool is_null = null.matches(field);
      const std::string_view value =
          syntax == Syntax::escaped && is_null ? field : decoder_.decode(syntax, field);
      *next++ = {.data = is_null ? nullptr : value.data(), .size = value.size()};
      start = end + 1;
      if (text[end] == delimiter) continue;

      start = after_line_end(text_, end);
      if (next == row + width_) {
        offsets_[rows++] = static_cast<std::uint32_t>(row_start_);
        row = next;
      } else if (end == row_start_) {
        next = row;
      } else {
        refuse_row();
      }
      row_start_ = start;
      if (rows == limit) break;
    }
    field_start_ = start;
    open_fields_ = next - row;
    return rows;
  }

  [[noreturn]] void refuse_row() const {
    std::vector<std::string> fields;
    try {
      fields = parse_first_row(layout_, text_.substr(row_start_)).fields;
    } catch (const BadRow& bad) {
      throw BadRow(row_start_ + bad.offset(), bad.message(), bad.code());
    }
    if (fields.size() == 1 && trim(fields.front()).empty()) {
      throw BadRow(row_start_,
                   "the line has no fields but is not empty; remove its spaces or quotes");
    }
    refuse_width(row_start_, fields.size(), width_);
  }

  const Layout& layout_;
  std::size_t width_;
  std::string_view text_;
  FieldDecoder decoder_;
  std::unique_ptr<Value[]> values_;
  std::unique_ptr<std::uint32_t[]> offsets_;
  std::size_t row_start_ = 0;
  std::size_t field_start_ = 0;
  /// The fields of a row that the last window did not finish.
  std::size_t open_fields_ = 0;
};

}  // namespace

void refuse_width(std::size_t offset, std::size_t found, std::size_t expected) {
  throw BadRow(
      offset,
      fmt::format(
          "the row has {} field{}, and the rows before it have {}{}", found, found == 1 ? "" : "s",
          expected,
          expected == 1 ? "; if those are a title, pass over it with `load --skip-lines`" : ""));
}

void refuse_too_many_columns() {
  throw BadRow(0, fmt::format("the row has more than {} columns", max_columns), ErrorCode::limit);
}

FirstRow parse_first_row(const Layout& layout, std::string_view text) {
  if (layout.syntax == Syntax::json) return parse_first_json_row(text);
  FieldDecoder decoder(text);
  FirstRow row;
  std::size_t start = 0;
  for (Windows windows(layout, text); windows.more();) {
    for (const std::size_t end : windows.next()) {
      if (row.fields.size() == max_columns) refuse_too_many_columns();
      const std::string_view field = text.substr(start, end - start);
      row.fields.emplace_back(field == layout.null_text ? field
                                                        : decoder.decode(layout.syntax, field));
      start = end + 1;
      if (text[end] == layout.delimiter) continue;
      row.length = after_line_end(text, end);
      return row;
    }
  }
  refuse_open_quote(start);
}

Parsed parse_rows(const Layout& layout, const Columns& columns, std::string_view text,
                  std::uint64_t limit, const BatchSink& sink) {
  if (layout.syntax == Syntax::json) return parse_json_rows(columns, text, limit, sink);
  return DelimitedParser(layout, columns.count, text).parse(limit, sink);
}

}  // namespace howdah::rows
