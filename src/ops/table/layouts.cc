#include "ops/table/layouts.h"

#include <unordered_set>

#include "base/text.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/encoding.h"

namespace howdah::table {
namespace {

rows::Syntax syntax_of(RowFormat format) {
  if (format == RowFormat::jsonl) return rows::Syntax::json;
  return format == RowFormat::tsv ? rows::Syntax::escaped : rows::Syntax::quoted;
}

rows::Syntax syntax_of(std::string_view dialect) {
  if (dialect == "csv") return rows::Syntax::quoted;
  if (dialect == "tsv") return rows::Syntax::escaped;
  if (dialect == "hive") return rows::Syntax::hive;
  if (dialect == "sqoop1") return rows::Syntax::sqoop1;
  if (dialect == "sqoop2") return rows::Syntax::sqoop2;
  fail(ErrorCode::usage, "--dialect {} is not supported; give csv, tsv, hive, sqoop1 or sqoop2",
       dialect);
}

}  // namespace

rows::ReadOptions stored_side(const RowOptions& options) {
  const rows::Syntax syntax = syntax_of(options.dialect);
  const bool assumes_commas = syntax == rows::Syntax::quoted && !options.stored_delimiter;
  return {
      .layout = rows::make_layout(syntax, {"--stored-delimiter", options.stored_delimiter},
                                  {"--null", options.null}),
      .header = options.stored_header,
      .columns = options.columns,
      .delimiter_check = assumes_commas ? rows::DelimiterCheck::stored : rows::DelimiterCheck::none,
      .expects_bad_rows = !options.rejects.empty()};
}

std::shared_ptr<const rows::Codec> chosen_codec(const RowOptions& options) {
  return rows::choose_codec({.compress = options.compress,
                             .command = options.codec_command,
                             .extension = options.codec_extension});
}

rows::ReadOptions user_side(const RowOptions& options) {
  check_distinct(options.columns, ErrorCode::usage, "--columns");
  const std::string lower = to_lower(options.encoding);
  const std::string encoding = lower == "utf-8" || lower == "utf8" ? "" : options.encoding;
  // An unknown name is refused before anything is touched.
  if (!encoding.empty()) std::ignore = rows::Recoder(encoding, "UTF-8", "");
  if (options.format == RowFormat::tsv && options.delimiter &&
      rows::make_layout(rows::Syntax::quoted, {"--delimiter", options.delimiter}, {}).delimiter !=
          '\t') {
    fail(ErrorCode::usage, "--delimiter applies only to csv");
  }
  return {.layout = rows::make_layout(syntax_of(options.format), {"--delimiter", options.delimiter},
                                      {"--input-null", options.input_null}),
          .header = options.header && options.format != RowFormat::jsonl,
          .columns = options.columns,
          .encoding = encoding,
          .delimiter_check =
              options.delimiter ? rows::DelimiterCheck::none : rows::DelimiterCheck::user,
          .expects_bad_rows = !options.rejects.empty()};
}

bool describes_text(const RowOptions& options) {
  return options.format != RowFormat::csv || options.header || options.delimiter ||
         options.input_null || !options.encoding.empty();
}

rows::Buffer header_line(const rows::ReadOptions& side, const rows::Columns& columns,
                         std::string_view how_to_name) {
  rows::Buffer line;
  if (!side.header || columns.count == 0) return line;
  if (columns.names.empty()) {
    fail(ErrorCode::usage, "a header needs column names; give {} or --columns", how_to_name);
  }
  rows::Formatter(side.layout, columns).append_header(line);
  return line;
}

void check_distinct(const std::vector<std::string>& names, ErrorCode code,
                    std::string_view subject) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) continue;
    fail(code, "{}: the column name '{}' comes twice; give distinct ones with --columns", subject,
         name);
  }
}

}  // namespace howdah::table
