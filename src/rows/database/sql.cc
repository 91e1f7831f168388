#include "rows/database/sql.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "rows/database/enclosed.h"

namespace howdah::rows::database {
namespace {

std::string enclose(std::string_view text, char quote) {
  if (text.contains('\0')) fail(ErrorCode::usage, "a name or value in SQL cannot hold a NUL");
  std::string quoted(1, quote);
  for (const char byte : text) quoted.append(byte == quote ? 2 : 1, byte);
  return quoted + quote;
}

/// Takes one part of a name from the start of `text`; empty if it is malformed.
std::string take_part(std::string_view& text) {
  if (text.starts_with('"')) return take_enclosed(text, '"').value_or("");
  std::string part(text.substr(0, text.find('.')));
  text.remove_prefix(part.size());
  return part;
}

}  // namespace

TableName parse_table_name(std::string_view text) {
  TableName table;
  for (std::string_view rest = text; table.catalog.empty(); rest.remove_prefix(1)) {
    table = {.catalog = table.schema, .schema = table.name, .name = take_part(rest)};
    if (table.name.empty() || !(rest.empty() || rest.starts_with('.'))) break;
    if (rest.empty()) return table;
  }
  fail(ErrorCode::usage,
       "--table takes TABLE or SCHEMA.TABLE, with a part that holds a dot in double quotes, not "
       "'{}'",
       text);
}

Selection Selection::with(Condition condition) const {
  Selection narrower = *this;
  narrower.where.push_back(std::move(condition));
  return narrower;
}

std::string Sql::name(std::string_view text) const { return enclose(text, name_quote); }

std::string Sql::table(const TableName& table) const {
  std::vector<std::string> parts{table.catalog, table.schema, table.name};
  std::erase(parts, "");
  return list(parts, "{0}", ".");
}

std::string Sql::list(const std::vector<std::string>& names, std::string_view pattern,
                      std::string_view separator) const {
  std::string text;
  for (const std::string& each : names) {
    if (!text.empty()) text += separator;
    text += fmt::format(fmt::runtime(pattern), name(each));
  }
  return text;
}

Statement Sql::select(std::string_view what, const Selection& rows) const {
  Statement statement{.text = fmt::format("SELECT {} FROM {}", what, rows.from)};
  std::string_view joint = "WHERE";
  for (const Condition& condition : rows.where) {
    const std::string column = name(condition.column);
    std::string test = fmt::format("{} {}", column, condition.test);
    if (condition.value) {
      test += has_parameters ? " ?" : " " + literal(condition.value->text);
      if (has_parameters) statement.parameters.push_back(*condition.value);
    }
    if (condition.or_null) test = fmt::format("({} OR {} IS NULL)", test, column);
    statement.text += fmt::format(" {} {}", std::exchange(joint, "AND"), test);
  }
  return statement;
}

Statement Sql::boundaries(const Selection& rows, const std::string& column,
                          std::size_t ranges) const {
  // The first value of each tile but the first. MIN would be shorter, but not every type has it.
  Statement tiles =
      select(fmt::format("{0} AS v, NTILE({1}) OVER (ORDER BY {0}) AS tile", name(column), ranges),
             rows.with({.column = column, .test = "IS NOT NULL"}));
  tiles.text = fmt::format(
      "SELECT v FROM (SELECT v, tile, LAG(tile) OVER (ORDER BY tile, v) AS last_tile FROM ({}) "
      "howdah_tiles) howdah_edges WHERE tile <> last_tile ORDER BY tile",
      tiles.text);
  return tiles;
}

std::string Sql::insert(const TableName& into, const std::vector<std::string>& columns) const {
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table(into), list(columns),
                     list(columns, "?"));
}

std::string Sql::on_conflict(const std::vector<std::string>& columns,
                             const std::vector<std::string>& key) const {
  if (key.empty()) return {};
  const std::string changes = list(other_columns(columns, key), "{0} = excluded.{0}");
  return fmt::format(" ON CONFLICT ({}) DO {}", list(key),
                     changes.empty() ? "NOTHING" : "UPDATE SET " + changes);
}

std::string literal(std::string_view text) { return enclose(text, '\''); }

std::string as_subquery(std::string_view query) {
  // The line end closes a last comment.
  return fmt::format("({}\n) howdah_rows", query);
}

std::vector<Selection> cut(const Selection& rows, const std::string& column,
                           const std::vector<Scalar>& boundaries) {
  std::vector<Selection> ranges;
  Selection rest = rows;
  for (const Scalar& boundary : boundaries) {
    ranges.push_back(
        rest.with({.column = column, .test = "<", .value = boundary, .or_null = ranges.empty()}));
    // Not only the last boundary: some types compare in another order than they sort, as MySQL's
    // ENUM does.
    rest = rest.with({.column = column, .test = ">=", .value = boundary});
  }
  ranges.push_back(std::move(rest));
  return ranges;
}

std::vector<std::string> other_columns(std::vector<std::string> columns,
                                       const std::vector<std::string>& key) {
  std::erase_if(columns, [&](const std::string& name) { return std::ranges::contains(key, name); });
  return columns;
}

std::size_t find_column(const std::vector<std::string>& names, std::string_view name,
                        std::string_view subject) {
  auto found = std::ranges::find(names, name);
  if (found == names.end() && std::ranges::count(names, to_lower(name), to_lower) == 1) {
    found = std::ranges::find(names, to_lower(name), to_lower);
  }
  if (found == names.end()) {
    fail(ErrorCode::usage, "{}: there is no column '{}'; there are {}", subject, name,
         fmt::join(names, ", "));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace howdah::rows::database
