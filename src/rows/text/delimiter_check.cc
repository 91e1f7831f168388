#include "rows/text/delimiter_check.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "rows/text/chunker.h"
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

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

/// The first lines of `text`, of which the last may be cut short. The first is whole, unless it is
/// very long.
Buffer sample_of(Lookahead& text) {
  constexpr std::size_t max_size = std::size_t{4} << 20;
  std::size_t size = sample_size;
  const auto sample = [&] { return text.peek(size).substr(0, size); };
  while (size < max_size && first_line(sample()).size() == size) size *= 4;
  Buffer start(sample());
  if (start.size() < size && !start.view().ends_with('\n')) start.append("\n");
  return start;
}

std::string_view without_blank_lines(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
}

}  // namespace

std::optional<FirstRow> find_usual_row(Lookahead& text, const Layout& layout, std::size_t width) {
  const Buffer start = sample_of(text);
  std::string_view sample = start.view().substr(0, start.view().find_last_of("\r\n") + 1);
  std::vector<FirstRow> rows;
  for (std::uint64_t tries = 0; tries < sample_rows; ++tries) {
    sample = without_blank_lines(sample);
    if (sample.empty()) break;
    Result<FirstRow> row = attempt([&] { return parse_first_row(layout, sample); });
    sample.remove_prefix(row ? row->length : line_at(sample, 0).size());
    if (!row || row->fields.empty()) continue;
    if (row->has_keys || row->fields.size() == width) return *std::move(row);
    rows.push_back(*std::move(row));
  }
  if (rows.empty()) return std::nullopt;
  const auto width_of = [](const FirstRow& row) { return row.fields.size(); };
  return *std::ranges::max_element(rows, {}, [&](const FirstRow& row) {
    return std::ranges::count(rows, width_of(row), width_of);
  });
}

void check_delimiter(Lookahead& text, const std::string& name, bool is_users_file) {
  const Buffer start = sample_of(text);
  const std::string_view sample = without_blank_lines(start.view());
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

void check_tsv(Lookahead& text, const std::string& name, bool has_header) {
  const Buffer start = sample_of(text);
  const std::string_view sample = without_blank_lines(start.view());
  const auto is_quoted = [](std::string_view field) {
    return field.size() > 1 && field.starts_with('"') && field.ends_with('"');
  };
  const auto refuse = [&](std::string_view sign, char delimiter) {
    fail(ErrorCode::bad_input,
         "{}: {}; give --format csv --delimiter '{}', or add --delimiter '\\t' if tsv is right",
         name, sign, delimiter_name(delimiter));
  };
  const std::vector<std::string_view> names = split(first_line(sample), '\t');
  // Without a header, one line says too little, and all must agree.
  const bool may_be_csv = names.size() == 1 && (has_header || count_lines(sample) > 1);
  for (const char delimiter : std::string_view(",;|")) {
    if (may_be_csv && even_width(sample, delimiter, has_header ? 2 : sample_rows) > 1) {
      refuse(fmt::format("the fields seem to be separated by '{}'", delimiter), delimiter);
    }
  }
  if (has_header && !names.empty() && std::ranges::all_of(names, is_quoted)) {
    refuse("the names are in quotes, which tsv keeps as text", '\t');
  }
}

void check_json_lines(Lookahead& text, const std::string& name) {
  const Buffer start = sample_of(text);
  const std::string_view sample = trim(start.view());
  if (!sample.starts_with('[')) return;
  const std::string_view inside = trim(sample.substr(1));
  const bool starts_with_row = inside.starts_with('{') || inside.starts_with('[');
  const std::string_view before_last = trim(sample.substr(0, sample.size() - 1));
  const bool may_end_with_row =
      start.size() >= sample_size || before_last.ends_with('}') || before_last.ends_with(']');
  const std::string_view line = trim(first_line(sample));
  if (starts_with_row && may_end_with_row && (line == "[" || line == sample)) {
    fail(ErrorCode::bad_input,
         "{}: this is one JSON array, and jsonl has a row on each line; convert it, as with "
         "`jq -c '.[]'`, or give --columns if it is one row",
         name);
  }
}

}  // namespace howdah::rows
