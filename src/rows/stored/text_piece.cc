#include "rows/stored/text_piece.h"

#include <algorithm>
#include <mutex>
#include <string>

#include "base/text.h"
#include "rows/stored/formats.h"
#include "rows/text/parser.h"
#include "rows/text/scanner.h"
#include "rows/text/text_lot.h"

namespace howdah::rows {
namespace {

constexpr std::size_t sample_size = std::size_t{64} << 10;
constexpr std::string_view line_ends = "\r\n";

/// The content of a range, walked by rows.
class Cursor {
 public:
  Cursor(std::unique_ptr<RangeContent> content, const Layout& layout)
      : content_(*content), text_(std::move(content)) {
    if (rows_span_lines(layout.syntax)) quotes_.emplace(layout);
  }

  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// If this gives nothing, all that has been seen is the range's own.
  [[nodiscard]] std::optional<std::uint64_t> own_size() const { return content_.own_size(); }
  std::string_view peek(std::size_t count) { return text_.peek(count); }

  /// Goes forward, as far as the end at most, without looking at quotes.
  void jump_to(std::uint64_t position) {
    while (position_ < position && !peek(sample_size).empty()) {
      skip(std::min<std::uint64_t>(peek(1).size(), position - position_));
    }
  }

  void jump_past_line() {
    for (bool found = false; !found && !peek(sample_size).empty();) {
      const std::string_view text = peek(1);
      const std::size_t end = std::min(text.find_first_of(line_ends), text.size());
      found = end < text.size();
      skip(end);
      if (found) skip(after_line_end(peek(2), 0));
    }
  }

  /// Takes the next `count` bytes, which have been peeked at, whatever rows they hold.
  std::string_view take(std::size_t count) {
    const std::string_view text = peek(count).substr(0, count);
    if (quotes_) quotes_->find_lines(text, 0);
    skip(count);
    return text;
  }

  /// Takes up to `most` bytes of the present row. `row_ended` then says whether they were its last.
  std::string_view take_of_row(std::size_t most, bool& row_ended) {
    const std::string_view text = peek(2).substr(0, most);
    const std::size_t end = std::min(text.find_first_of(line_ends), text.size());
    row_ended = text.empty();
    if (end > 0 || text.empty()) return take(end);
    const bool is_quoted = quotes_ && quotes_->in_quotes();
    row_ended = !is_quoted && !peek(2).starts_with(line_ends);
    return take(1);
  }

 private:
  void skip(std::size_t count) {
    text_.skip(count);
    position_ += count;
  }

  RangeContent& content_;
  Lookahead text_;
  std::optional<Scanner> quotes_;
  std::uint64_t position_ = 0;
};

/// Passes over what comes before a file's first row.
void skip_preamble(Cursor& cursor, const ReadOptions& options) {
  const std::string_view head = cursor.peek(sniffed_size);
  cursor.jump_to(head.size() - without_bom(head).size());
  if (!options.header) return;
  while (cursor.peek(1).substr(0, 1).find_first_of(line_ends) == 0) cursor.take(1);
  for (bool ended = false; !ended;) cursor.take_of_row(sample_size, ended);
}

/// The whole rows of `sample` if it starts inside or outside quotes, provided that they are good.
std::optional<std::string_view> try_start(std::string_view sample, bool in_quotes,
                                          const Layout& layout, const Columns& columns) {
  Scanner scanner(layout);
  if (in_quotes) scanner.find_lines(Buffer("\"").view(), 0);
  std::size_t start = 0;
  for (std::size_t scanned = 0; start == 0;) {
    const std::size_t end = sample.find_first_of(line_ends, scanned);
    // The last byte may be the first half of a CRLF.
    if (end >= sample.size() - 1) return std::nullopt;
    const std::size_t from = std::exchange(scanned, after_line_end(sample, end));
    start = scanner.find_lines(sample.substr(0, scanned), from).last_row_end;
  }
  const std::size_t end = std::max(scanner.find_lines(sample, start).last_row_end, start);
  const std::string_view rows = sample.substr(start, end - start);
  const auto parse = [&] { parse_rows(layout, columns, rows, all_rows, [](const Batch&) {}); };
  return rows.empty() || attempt(parse) ? std::optional(rows) : std::nullopt;
}

void guess_first_row(Cursor& cursor, const Layout& layout, const Columns& columns) {
  const std::string_view sample = cursor.peek(sample_size).substr(0, sample_size);
  if (!rows_span_lines(layout.syntax) || sample.empty()) return cursor.jump_past_line();
  std::optional<std::string_view> rows = try_start(sample, false, layout, columns);
  // The end of a quoted value can pass for a row, but leaves a quote without a partner.
  if (!rows || std::ranges::count(*rows, '"') % 2 == 1) {
    if (const auto others = try_start(sample, true, layout, columns)) rows = others;
  }
  if (!rows) return cursor.jump_past_line();
  cursor.jump_to(rows->data() - sample.data());
}

/// From the start of a row to the end of the last row that starts at or before the range's end.
class OwnRows final : public Source {
 public:
  OwnRows(Cursor& cursor, Edges& edges) : cursor_(cursor), edges_(edges) {}

  std::size_t read(std::span<char> buffer) override {
    if (edges_.ended) return 0;
    const std::size_t ready = std::min(cursor_.peek(sample_size).size(), buffer.size());
    const std::uint64_t own = cursor_.own_size().value_or(cursor_.position() + ready);
    std::string_view text;
    bool ended = ready == 0 || (cursor_.position() > own && !in_last_row_);
    if (!ended && cursor_.position() < own) {
      text = cursor_.take(std::min<std::uint64_t>(ready, own - cursor_.position()));
    } else if (!ended) {
      in_last_row_ = true;
      text = cursor_.take_of_row(ready, ended);
    }
    if (ended) edges_.ended = cursor_.position() - std::min(own, cursor_.position());
    return text.copy(buffer.data(), text.size());
  }

 private:
  Cursor& cursor_;
  Edges& edges_;
  bool in_last_row_ = false;
};

/// The line ends in the text of `file` before its range, and in `more` bytes after that.
std::uint64_t count_lines_before(const FileRange& range, std::string_view head, std::uint64_t more,
                                 const Layout& layout) {
  Cursor cursor(
      open_content({.file = range.file, .name = range.name, .length = range.offset}, head), layout);
  Scanner scanner(layout);
  std::uint64_t lines = 0;
  while (true) {
    std::string_view text = cursor.peek(sample_size);
    if (const auto own = cursor.own_size()) text = text.substr(0, *own + more - cursor.position());
    if (text.empty()) return lines;
    lines += scanner.find_lines(text, 0).count;
    cursor.jump_to(cursor.position() + text.size());
  }
}

class TextPiece final : public RowSource {
 public:
  TextPiece(const FileRange& range, std::string_view head, const ReadOptions& options,
            std::optional<std::uint64_t> begins, Edges& edges)
      : range_(range),
        head_(head),
        options_(options),
        cursor_(open_content(range, head), options.layout) {
    learn_columns();
    if (range.offset == 0) {
      skip_preamble(cursor_, options);
    } else if (begins) {
      cursor_.jump_to(*begins);
    } else {
      guess_first_row(cursor_, options.layout, columns_);
    }
    began_ = cursor_.position();
    if (range.offset > 0) edges.began = began_;
    chunker_.emplace(std::make_unique<OwnRows>(cursor_, edges), range.name, options.layout, 1);
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }
  [[nodiscard]] bool is_blank() const override { return is_blank_; }
  void read_as(const std::vector<ColumnType>& types) override { columns_.types = types; }

  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override {
    if (!used) used = std::make_unique<TextLot>(options_.layout, columns_, options_.utf8_advice);
    Chunk& chunk = dynamic_cast<TextLot&>(*used).chunk();
    chunk.uncounted_lines = [this] { return earlier_lines(); };
    return chunker_->next(chunk, options_.chunk_size) ? std::move(used) : nullptr;
  }

 private:
  void learn_columns() {
    ReadOptions first_row = options_;
    first_row.chunk_size = sample_size;
    std::optional<InputFile> file{
        {.name = range_.name, .bytes = stream_from({.file = range_.file}, 0)}};
    const TableReader reader([&] { return std::exchange(file, std::nullopt); }, first_row);
    columns_ = reader.columns();
    is_blank_ = reader.is_blank();
  }

  /// It takes a pass over all before the piece, so it is found out only for an error.
  std::uint64_t earlier_lines() {
    const std::scoped_lock lock(mutex_);
    if (!earlier_lines_)
      earlier_lines_ = count_lines_before(range_, head_, began_, options_.layout);
    return *earlier_lines_;
  }

  const FileRange range_;
  const std::string head_;
  const ReadOptions& options_;
  Columns columns_;
  bool is_blank_ = false;
  Cursor cursor_;
  std::uint64_t began_ = 0;
  std::optional<Chunker> chunker_;
  std::mutex mutex_;
  std::optional<std::uint64_t> earlier_lines_;
};

}  // namespace

std::unique_ptr<RowSource> open_text_piece(const FileRange& range, std::string_view head,
                                           const ReadOptions& options,
                                           std::optional<std::uint64_t> begins, Edges& edges) {
  return std::make_unique<TextPiece>(range, head, options, begins, edges);
}

}  // namespace howdah::rows
