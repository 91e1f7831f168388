#include "rows/text/text_lot.h"

#include "base/text.h"
#include "rows/text/parser.h"

namespace howdah::rows {
namespace {

void check_utf8(std::string_view text, std::string_view advice) {
  if (is_utf8(text)) return;
  std::size_t at = 0;
  while (const std::size_t length = utf8_length(text.substr(at))) at += length;
  throw BadRow(at, fmt::format("the text is not UTF-8; {}", advice));
}

}  // namespace

std::uint64_t TextLot::decode(std::uint64_t limit, const BatchSink& sink) {
  const std::string_view text = chunk_.text();
  const Parsed parsed = parse_rows(layout_, columns_, text, limit, sink);
  if (!utf8_advice_.empty()) check_utf8(text.substr(0, parsed.length), utf8_advice_);
  return parsed.rows;
}

}  // namespace howdah::rows
