#include "rows/text/delimiter_check.h"

#include <algorithm>
#include <vector>

#include "rows/text/parser.h"
#include "rows/text/scanner.h"

namespace howdah::rows {
namespace {

constexpr std::size_t sample_size = std::size_t{64} << 10;
constexpr std::uint64_t sample_rows = 100;

/// The number of columns that the first `rows` of `sample` all have; 0 if there is none.
std::size_t even_width(std::string_view sample, char delimiter, std::uint64_t rows) {
  const Layout layout{.delimiter = delimiter};
  sample = sample.substr(0, Scanner(layout).find_lines(sample, 0).last_row_end);
  return attempt([&] {
           const Columns columns{.count = parse_first_row(layout, sample).fields.size()};
           parse_rows(layout, columns, sample, rows, [](const Batch& /*batch*/) {});
           return columns.count;
         })
      .value_or(0);
}

/// Whether `delimiter` stands outside quotes at least once for every other line.
bool is_common(std::string_view sample, char delimiter) {
  std::vector<std::uint32_t> offsets(sample.size() + padding);
  offsets.resize(Scanner({.delimiter = delimiter}).find_separators(sample, 0, offsets.data()));
  const auto delimiters = static_cast<std::size_t>(
      std::ranges::count(offsets, delimiter, [&](std::uint32_t at) { return sample[at]; }));
  return delimiters > 0 && 2 * delimiters >= offsets.size() - delimiters;
}

bool has_only_decimal_commas(std::string_view sample) {
  const auto is_digit = [&](std::size_t at) {
    return at < sample.size() && sample[at] >= '0' && sample[at] <= '9';
  };
  for (std::size_t at = 0; (at = sample.find(',', at)) != std::string_view::npos; ++at) {
    if (!is_digit(at - 1) || !is_digit(at + 1)) return false;
  }
  return true;
}

bool fits_better(std::string_view sample, char delimiter, std::size_t comma_width) {
  // A title, or one bad row, must not let a table pass as a single column.
  if (comma_width == 1) return is_common(sample, delimiter);
  const std::size_t width = even_width(sample, delimiter, sample_rows);
  return width > 1 &&
         (width > comma_width || (delimiter == ';' && has_only_decimal_commas(sample)));
}

}  // namespace

void check_delimiter(Lookahead& text, const std::string& name, bool is_users_file) {
  Buffer start(text.peek(sample_size).substr(0, sample_size));
  if (start.size() < sample_size && !start.view().ends_with('\n')) start.append("\n");
  std::string_view sample = start.view();
  sample.remove_prefix(std::min(sample.find_first_not_of("\r\n"), sample.size()));
  if (is_users_file && sample.starts_with("{\"")) {
    fail(ErrorCode::bad_input,
         "{}: this looks like JSON; give --format jsonl, or --delimiter , if it is csv", name);
  }
  const std::size_t comma_width = even_width(sample, ',', 1);
  if (comma_width > 1 && !is_users_file) return;
  for (const char delimiter : other_delimiters) {
    if (!fits_better(sample, delimiter, comma_width)) continue;
    fail(ErrorCode::bad_input,
         "{0}: the fields seem to be separated by '{1}'; give {2} '{1}', or {2} , if commas are "
         "right",
         name, delimiter_name(delimiter), is_users_file ? "--delimiter" : "--stored-delimiter");
  }
}

}  // namespace howdah::rows
