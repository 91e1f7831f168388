// The vector scanner against a plain one, and the parser and formatter of each dialect.
#include <hwy/targets.h>

#include "base/text.h"
#include "fuzz/fuzzer.h"
#include "rows/text/scanner.h"
#include "unit/rows/tables.h"

namespace howdah::fuzz {
namespace {

using namespace rows;
using Offsets = std::vector<std::uint32_t>;

/// The separators as scanner.h describes them, a byte at a time.
Offsets plain_separators(std::string_view text, const Layout& layout) {
  const bool is_sqoop2 = layout.syntax == Syntax::sqoop2;
  const bool has_quotes = is_sqoop2 || layout.syntax == Syntax::quoted;
  const bool escapes_delimiter = layout.syntax == Syntax::escaped && layout.delimiter != '\t';
  Offsets found;
  bool in_quotes = false;
  bool may_open = true;
  bool is_escaped = false;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const bool ends_line = byte == '\r' || byte == '\n';
    const bool ends_field = byte == layout.delimiter && !(escapes_delimiter && is_escaped);
    const bool is_quote = has_quotes && (in_quotes || may_open) &&
                          (is_sqoop2 ? byte == '\'' && !is_escaped : byte == '"');
    const bool ends_crlf = byte == '\n' && at > 0 && text[at - 1] == '\r';
    if ((ends_line && !ends_crlf && (!in_quotes || is_sqoop2)) || (ends_field && !in_quotes)) {
      found.push_back(at);
    }
    in_quotes ^= is_quote;
    may_open = !in_quotes && (ends_line || ends_field || is_quote);
    is_escaped = byte == '\\' && !is_escaped;
  }
  return found;
}

void check_scanner(const Buffer& text, const Layout& layout, std::size_t step) {
  const Offsets expected = plain_separators(text.view(), layout);
  static const std::vector<std::int64_t> targets = scanner_targets();
  hwy::SetSupportedTargetsForTest(targets[step % targets.size()]);
  Offsets found(text.size() + padding);
  std::size_t count = 0;
  std::size_t lines = 0;
  Scanner separators(layout);
  Scanner line_ends(layout);
  for (std::size_t at = 0; at < text.size(); at += step) {
    count += separators.find_separators(text.view().substr(0, at + step), at, &found[count]);
    lines += line_ends.find_lines(text.view().substr(0, at + step), at).count;
  }
  found.resize(count);
  require(found == expected, "the scanner finds the separators that a plain one does");
  require(lines == count_lines(text.view()), "the scanner counts the lines");
}

TableReader reader_for(std::string_view text, ReadOptions options, std::size_t step) {
  std::optional<InputFile> file{
      {.name = "in", .text = std::make_unique<Lookahead>(source_of(std::string(text), step))}};
  return {[file = std::move(file)]() mutable { return std::exchange(file, std::nullopt); },
          std::move(options)};
}

std::optional<Table> table_in(std::string_view text, const ReadOptions& options, std::size_t step) {
  return unless_refused({ErrorCode::bad_input},
                        [&] { return read_table(reader_for(text, options, step)); });
}

/// Calls `visit` with each lot. Nothing if either refuses a row; else the columns.
template <class Visit>
std::optional<Columns> each_lot(TableReader reader, Visit visit) {
  return unless_refused({ErrorCode::bad_input}, [&] {
    for (std::unique_ptr<Lot> lot; (lot = reader.next(std::move(lot)));)
      visit(*lot, reader.columns());
    return reader.columns();
  });
}

void check_rewritten(std::string_view text, const ReadOptions& from, const Layout& to,
                     const Table& table) {
  Buffer out;
  const auto columns =
      each_lot(reader_for(text, from, SIZE_MAX), [&](Lot& lot, const Columns& all) {
        const Formatter formatter(to, {.count = all.count});
        lot.decode(all_rows, [&](const Batch& batch) { formatter.append(batch, out); });
      });
  // JSON cannot hold other bytes as they are.
  if (!columns || (to.syntax == Syntax::json && !is_utf8(text))) return;
  // With names, no first row is taken for something else.
  const ReadOptions again{.layout = to, .columns = std::vector<std::string>(columns->count, "c")};
  require(table_in(out.view(), again, SIZE_MAX) == table, "rows survive every dialect");
}

/// With bad rows set aside and the columns typed, as on the way into a database.
void check_sifted(std::string_view text, ReadOptions options, Type type,
                  const std::optional<Table>& table) {
  options.expects_bad_rows = true;
  auto reader =
      unless_refused({ErrorCode::bad_input}, [&] { return reader_for(text, options, SIZE_MAX); });
  if (!reader) return;
  reader->read_as(std::vector<ColumnType>(reader->columns().count, {.type = type}));
  std::size_t rows = 0;
  const auto columns = each_lot(*std::move(reader), [&](Lot& lot, const Columns& /*columns*/) {
    lot.sift([&](const Batch& batch) { rows += batch.offsets.size(); },
             [&](const BadRow& bad) { rows += lot.place_of(bad.offset()) ? 1 : 0; });
  });
  require(!table || !columns || rows == table->size(), "every row is given or set aside");
}

Layout pick_layout(Input& input) {
  using enum Syntax;
  const Syntax syntax = input.pick({quoted, escaped, json, hive, sqoop1, sqoop2});
  const std::size_t variant = syntax == json ? 0 * input.below(4) : input.below(4);
  const auto option = [&](std::size_t bit, const char* value) {
    return LayoutOption{.value = (variant & bit) != 0 ? std::optional(value) : std::nullopt};
  };
  return make_layout(syntax, option(1, ";"), option(2, "nil"));
}

bool check(Input input) {
  ReadOptions options{.layout = pick_layout(input), .header = input.below(2) == 1};
  if (options.layout.syntax == Syntax::json) options.header = false;
  options.delimiter_check = input.pick({DelimiterCheck::none, DelimiterCheck::user});
  const Layout other = pick_layout(input);
  const auto type = static_cast<Type>(input.below(std::to_underlying(Type::binary) + 1));
  const std::size_t step = input.step();
  const std::string_view text = input.rest();
  check_scanner(Buffer(text), options.layout, step);

  const std::optional<Table> table = table_in(text, options, SIZE_MAX);
  if (table) check_rewritten(text, options, other, *table);
  check_sifted(text, options, type, table);
  options.chunk_size = step;
  require(table_in(text, options, 1 + (step / 3)) == table, "rows do not depend on chunks");
  return table.has_value();
}

std::vector<std::string> seeds() {
  const std::string long_field(70, 'x');
  return {choices({0, 0, 1, 1, 1, 0, 0, 5}) + "id,name\r\n1,\"a \"\"b\"\",\nc\"\n\n2," + long_field,
          choices({0, 3, 0, 0, 2, 0, 9, 64}) + "2027-01-02;nil\r5\" disk;\"\"\r",
          choices({1, 0, 0, 0, 5, 0, 13, 2}) + "a\\tb\t\\N\n\\\\x00ff\t\\\\\n",
          choices({1, 1, 0, 0, 0, 0, 1, 30}) + "a\\;b;true\n" + long_field + "\\\\;\\n\n",
          choices({2, 0, 0, 1, 0, 2, 0, 9}) + R"({"a":"\u00e9","b":[1e3,{"c":null}]})"
                                              "\n{\"b\":true}",
          choices({2, 0, 0, 0, 1, 1, 7, 0}) + "[1,\"x\"]\n[-0.5,null]\n",
          choices({3, 0, 0, 0, 4, 0, 11, 3}) + "2027-01-02 07:11:00.5\1\\N\nAAE=\1b\n",
          choices({4, 0, 0, 0, 3, 0, 13, 7}) + "00 ff,null\n12.50,x\n",
          choices({5, 0, 0, 0, 5, 0, 12, 1}) +
              "'it\\'s, \\n',NULL,'[\"a\"]'\n'2027-01-02 07:11:00.000+0100',7,''\n"};
}

const Registration registration({.name = "rows", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
