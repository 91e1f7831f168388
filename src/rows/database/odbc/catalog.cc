#include "rows/database/odbc/catalog.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "rows/database/odbc/api.h"
#include "rows/database/odbc/prepared.h"

namespace howdah::rows::database::odbc {
namespace {

/// A catalogue, a schema and a table.
using Parts = std::array<std::string, 3>;

/// The parts of a table's name, as the catalogue functions take them. They do not follow
/// PostgreSQL's search path, and what MySQL calls a schema is a catalogue to them.
class WideName {
 public:
  WideName(Connection& connection, TableName table) {
    const Family family = connection.dialect().family;
    if (family == Family::postgres) table.schema = postgres_server(connection).schema_of(table);
    if (family == Family::mysql) std::swap(table.catalog, table.schema);
    parts_ = {widen(table.catalog), widen(table.schema), widen(table.name)};
  }
  SQLWCHAR* operator[](std::size_t at) {
    return parts_.at(at).empty() ? nullptr : wide(parts_.at(at).data());
  }

 private:
  std::array<std::u16string, 3> parts_;
};

std::string text_at(Prepared& row, std::size_t column) {
  return row.value(column, {}).value_or(Scalar()).text;
}

Parts parts_at(Prepared& row, std::size_t first) {
  return {text_at(row, first), text_at(row, first + 1), text_at(row, first + 2)};
}

/// Some functions, and some drivers for all of them, take '_' and '%' in a name for wildcards.
bool is_named(const Parts& found, const TableName& table) {
  return to_lower(found.back()) == to_lower(table.name);
}

std::string first_text(Connection& connection, const Statement& statement) {
  Prepared query(connection, statement);
  return query.step() ? text_at(query, 0) : "";
}

bool is_view(Connection& connection, const TableName& table) {
  WideName name(connection, table);
  std::u16string kind = u"VIEW";
  Prepared views(connection, [&](void* handle) {
    return api().SQLTablesW(handle, name[0], SQL_NTS, name[1], SQL_NTS, name[2], SQL_NTS,
                            wide(kind.data()), SQL_NTS);
  });
  while (views.step()) {
    if (is_named(parts_at(views, 0), table)) return true;
  }
  return false;
}

}  // namespace

postgres::Server postgres_server(Connection& connection) {
  return {connection.handle().address(),
          [&connection](std::string_view query, const std::vector<std::string>& parameters) {
            Statement statement{.text = std::string(query)};
            for (const std::string& parameter : parameters) {
              statement.text.replace(statement.text.find("$1"), 2, "?");
              statement.parameters.push_back({.text = parameter});
            }
            return first_text(connection, statement);
          }};
}

std::vector<std::string> primary_key_of(Connection& connection, const TableName& table) {
  constexpr std::size_t column_name = 3;
  std::map<Parts, std::vector<std::string>> keys;
  // Not every driver has it.
  std::ignore = attempt([&] {
    WideName name(connection, table);
    Prepared rows(connection, [&](void* handle) {
      return api().SQLPrimaryKeysW(handle, name[0], SQL_NTS, name[1], SQL_NTS, name[2], SQL_NTS);
    });
    std::map<Parts, std::vector<std::string>> found;
    while (rows.step()) {
      const Parts owner = parts_at(rows, 0);
      if (is_named(owner, table)) found[owner].push_back(text_at(rows, column_name));
    }
    keys = std::move(found);
  });
  throw_if_cancelled();
  // Without a schema, some drivers give the keys of that name in every schema.
  return keys.size() == 1 ? keys.begin()->second : std::vector<std::string>();
}

std::string cascades_from(Connection& connection, const TableName& table) {
  constexpr std::size_t follower_name = 4;
  constexpr std::size_t delete_rule = 10;
  if (connection.dialect().family == Family::postgres) {
    return postgres_server(connection).cascades_to(table);
  }
  if (is_view(connection, table)) {
    fail(ErrorCode::unsupported, "{}: {} is a view", connection.handle().address().shown,
         table.name);
  }
  WideName name(connection, table);
  Prepared keys(connection, [&](void* handle) {
    return api().SQLForeignKeysW(handle, name[0], SQL_NTS, name[1], SQL_NTS, name[2], SQL_NTS,
                                 nullptr, 0, nullptr, 0, nullptr, 0);
  });
  while (keys.step()) {
    const Parts leader = parts_at(keys, 0);
    const Parts follower = parts_at(keys, follower_name);
    const std::optional<Scalar> rule = keys.value(delete_rule, {.type = Type::int16});
    const int action = rule ? std::stoi(rule->text) : SQL_NO_ACTION;
    const bool follows = action != SQL_NO_ACTION && action != SQL_RESTRICT;
    if (follows && is_named(leader, table) && follower != leader) return follower.back();
  }
  return {};
}

void check_transactional(Connection& connection, const TableName& table) {
  const std::string& shown = connection.handle().address().shown;
  if (!connection.has_transactions()) {
    fail(ErrorCode::unsupported, "{}: it has no transactions, so a failed export would stay",
         shown);
  }
  if (connection.dialect().family != Family::mysql) return;
  const std::string engine = first_text(
      connection,
      {.text = "SELECT engine FROM information_schema.tables JOIN information_schema.engines USING "
               "(engine) WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = "
               "? AND transactions <> 'YES'",
       .parameters = {{.text = table.schema}, {.text = table.name}}});
  if (engine.empty()) return;
  fail(ErrorCode::unsupported,
       "{}: {} is a table of {}, which has no transactions, so a failed export would stay; use "
       "InnoDB",
       shown, table.name, engine);
}

}  // namespace howdah::rows::database::odbc
