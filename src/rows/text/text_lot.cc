#include "rows/text/text_lot.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/text.h"
#include "rows/text/parser.h"
#include "rows/text/scanner.h"

namespace howdah::rows {
namespace {

void check_utf8(std::string_view text, std::string_view advice) {
  if (is_utf8(text)) return;
  std::size_t at = 0;
  while (const std::size_t length = utf8_length(text.substr(at))) at += length;
  throw BadRow(at, fmt::format("the text is not UTF-8; {}", advice));
}

/// The offset after the line that starts at `start`.
std::size_t line_end(std::string_view text, std::size_t start) {
  return after_line_end(text, start + line_at(text, start).size());
}

}  // namespace

std::uint64_t TextLot::decode(std::uint64_t limit, const BatchSink& sink) {
  const std::string_view text = chunk_.text();
  const Parsed parsed = parse_rows(layout_, columns_, text, limit, sink);
  if (!utf8_advice_.empty()) check_utf8(text.substr(0, parsed.length), utf8_advice_);
  return parsed.rows;
}

void TextLot::sift(const BatchSink& sink, const BadRowSink& reject) {
  const std::string_view text = chunk_.text();
  line_ = chunk_.first_line + count_lines(chunk_.bytes.view().substr(0, chunk_.begin));
  // Up to here each line is a row, whatever its quotes.
  std::size_t swallowed_end = 0;
  for (std::size_t start = 0; start < text.size(); start += row_.size()) {
    const std::size_t first_end = line_end(text, start);
    const std::size_t end = start < swallowed_end ? first_end : row_end(start);
    row_ = text.substr(start, end - start);
    if (end > first_end && has_swallowed_rows(start)) {
      swallowed_end = end;
      row_ = text.substr(start, first_end - start);
    }
    sift_row(start, sink, reject);
    line_ += start + row_.size() == first_end ? 1 : count_lines(row_);
  }
}

std::optional<RowPlace> TextLot::place_of(std::size_t /*offset*/) {
  const std::size_t size = row_.size() - (row_.ends_with("\r\n") ? 2 : 1);
  return {{.file = chunk_.file,
           .position = chunk_.true_line(line_),
           .text = std::string(row_.substr(0, size))}};
}

std::size_t TextLot::row_end(std::size_t start) const {
  const std::string_view text = chunk_.text();
  Scanner scanner(layout_);
  std::size_t end = start;
  do {
    const std::size_t from = std::exchange(end, line_end(text, end));
    scanner.find_lines(text.substr(0, end), from);
  } while (scanner.in_quotes() && end < text.size());
  return end;
}

std::optional<BadRow> TextLot::fault_of(std::string_view row) const {
  throw_if_cancelled();
  try {
    parse_rows(layout_, columns_, row, all_rows, [](const Batch& /*batch*/) {});
    return std::nullopt;
  } catch (const BadRow& bad) {
    return bad;
  }
}

/// Whether `row_`, of several lines, is really one line with an open quote and the rows after it.
/// The last line of a value that does span lines has a quote without a partner.
bool TextLot::has_swallowed_rows(std::size_t start) const {
  const std::optional<BadRow> fault = fault_of(row_);
  if (!fault) return false;
  std::size_t good = 0;
  std::size_t bad = 0;
  bool quotes_pair_up = true;
  for (std::size_t at = line_end(row_, 0); at < row_.size();) {
    const std::string_view line = row_.substr(at, line_end(row_, at) - at);
    at += line.size();
    if (line.front() == '\r' || line.front() == '\n') continue;
    ++(fault_of(line) ? bad : good);
    quotes_pair_up = quotes_pair_up && std::ranges::count(line, '"') % 2 == 0;
  }
  if (good == 0) return false;
  if (quotes_pair_up && good >= bad && columns_.count > 1) return true;
  throw BadRow(start, fmt::format("{}; it cannot be set aside, since the lines inside its quotes "
                                  "may be rows of their own: mend its quotes",
                                  fault->message()));
}

void TextLot::sift_row(std::size_t start, const BatchSink& sink, const BadRowSink& reject) const {
  const auto offset = static_cast<std::uint32_t>(start);
  try {
    if (!utf8_advice_.empty()) check_utf8(row_, utf8_advice_);
    parse_rows(layout_, columns_, row_, all_rows, [&](const Batch& row) {
      sink({.values = row.values, .offsets = {&offset, 1}, .bytes = row.bytes});
    });
  } catch (const BadRow& bad) {
    reject(BadRow(start, bad.message(), bad.code()));
  }
}

}  // namespace howdah::rows
