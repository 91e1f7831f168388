#include "rows/text/parser.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "rows/bytes/buffer.h"
#include "rows/text/field_decoder.h"
#include "rows/text/null_matcher.h"
#include "rows/text/scanner.h"
#include "rows/text/type_forms.h"

namespace howdah::rows {
namespace {

/// Text is parsed in windows small enough for their values to stay in the CPU's cache. Those of a
/// wide table are larger, since a target that works column by column needs a few rows at once.
std::size_t window_size(std::string_view text, std::size_t width) {
  constexpr std::size_t usual = std::size_t{8} << 10;
  constexpr std::size_t most = std::size_t{64} << 10;
  return std::min(std::clamp(width * 64, usual, most), text.size());
}

/// The separators of a text, a window at a time.
class Windows {
 public:
  Windows(const Layout& layout, std::string_view text, std::size_t width)
      : text_(text),
        size_(window_size(text, width)),
        scanner_(layout),
        offsets_(std::make_unique_for_overwrite<std::uint32_t[]>(size_ + padding)) {}

  [[nodiscard]] bool more() const { return scanned_ < text_.size(); }
  std::span<const std::uint32_t> next() {
    const std::size_t from = std::exchange(scanned_, scanned_ + size_);
    return {offsets_.get(),
            scanner_.find_separators(text_.substr(0, scanned_), from, offsets_.get())};
  }

 private:
  std::string_view text_;
  std::size_t size_;
  Scanner scanner_;
  std::unique_ptr<std::uint32_t[]> offsets_;
  std::size_t scanned_ = 0;
};

class DelimitedParser {
 public:
  DelimitedParser(const Layout& layout, std::size_t width, std::string_view text)
      : layout_(layout),
        width_(width),
        text_(text),
        decoder_(text, layout.delimiter),
        values_(std::make_unique_for_overwrite<Value[]>(window_size(text, width) + width)),
        offsets_(std::make_unique_for_overwrite<std::uint32_t[]>(window_size(text, width))) {}

  Parsed parse(std::uint64_t limit, const BatchSink& sink) {
    Windows windows(layout_, text_, width_);
    std::uint64_t total = 0;
    while (windows.more() && total < limit) {
      const std::size_t first = row_start_;
      const std::size_t rows = take_any(windows.next(), limit - total);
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
  std::size_t take_any(std::span<const std::uint32_t> separators, std::uint64_t limit) {
    switch (layout_.syntax) {
      case Syntax::quoted:
        return take<Syntax::quoted>(separators, limit);
      case Syntax::escaped:
        return take<Syntax::escaped>(separators, limit);
      case Syntax::sqoop2:
        return take<Syntax::sqoop2>(separators, limit);
      default:
        return take<Syntax::hive>(separators, limit);
    }
  }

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
      constexpr bool has_escapes = syntax == Syntax::escaped || syntax == Syntax::sqoop2;
      const std::string_view value =
          has_escapes && is_null ? field : decoder_.decode(syntax, field);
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
    const auto ends_in_escape = [](const std::string& field) { return field.ends_with('\\'); };
    const bool is_plain = layout_.syntax == Syntax::hive || layout_.syntax == Syntax::sqoop1;
    if (is_plain && fields.size() > width_ && std::ranges::any_of(fields, ends_in_escape)) {
      throw BadRow(
          row_start_,
          fmt::format("the row has {} fields, and the rows before it have {}; if it was "
                      "written with backslash escapes, give --dialect tsv "
                      "--stored-delimiter '{}' --null '{}'",
                      fields.size(), width_, delimiter_name(layout_.delimiter), layout_.null_text));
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

std::string_view line_at(std::string_view text, std::size_t start) {
  // Looking a stretch at a time keeps text that has only one kind of line end linear.
  constexpr std::size_t stretch = 256;
  for (std::size_t at = start;; at += stretch) {
    const std::string_view next = text.substr(at, stretch);
    const std::size_t end = std::min(next.find('\n'), next.find('\r'));
    if (end != std::string_view::npos) return text.substr(start, at + end - start);
  }
}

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
  FieldDecoder decoder(text, layout.delimiter);
  FirstRow row;
  std::size_t start = 0;
  for (Windows windows(layout, text, 1); windows.more();) {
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
  DelimitedParser parser(layout, columns.count, text);
  const TypeForms forms(layout.syntax, columns, TypeForms::Direction::read);
  if (forms.is_idle()) return parser.parse(limit, sink);
  return parser.parse(limit, [&](const Batch& batch) { forms.rewrite(batch, sink); });
}

}  // namespace howdah::rows
