// The SQL that all databases share. Names and values get into statements only through here.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/column_type.h"

namespace howdah::rows::database {

/// A value that is not null, in the form of column_type.h.
struct Scalar {
  std::string text;
  Type type = Type::text;
};

struct Statement {
  std::string text;
  /// One for each '?' that was put in for a value.
  std::vector<Scalar> parameters;
};

struct TableName {
  /// Empty where they were not given.
  std::string catalog;
  std::string schema;
  std::string name;
};

/// Reads "table", "schema.table" or "catalog.schema.table". A part is taken as it is written, or
/// may be in double quotes. Throws `usage`.
TableName parse_table_name(std::string_view text);

/// `test` is an operator such as ">=" if there is a value, and else whole, such as "IS NULL".
struct Condition {
  std::string column;
  std::string_view test;
  std::optional<Scalar> value;
  bool or_null = false;
};

/// Rows of a table or query.
struct Selection {
  /// As it stands after FROM.
  std::string from;
  std::vector<Condition> where;

  [[nodiscard]] Selection with(Condition condition) const;
};

/// Writes statements for one database.
struct Sql {
  char name_quote = '"';
  /// Else values are standard string literals, since PostgreSQL's COPY takes no parameters.
  bool has_parameters = true;

  [[nodiscard]] std::string name(std::string_view text) const;
  [[nodiscard]] std::string table(const TableName& table) const;
  /// Each name, put into `pattern` as {0}, with `separator` between them.
  [[nodiscard]] std::string list(const std::vector<std::string>& names,
                                 std::string_view pattern = "{0}",
                                 std::string_view separator = ", ") const;

  [[nodiscard]] Statement select(std::string_view what, const Selection& rows) const;
  /// Gives, in order, up to `ranges - 1` values that cut `column` into ranges with as many rows.
  [[nodiscard]] Statement boundaries(const Selection& rows, const std::string& column,
                                     std::size_t ranges) const;
  /// With a '?' for each column.
  [[nodiscard]] std::string insert(const TableName& into,
                                   const std::vector<std::string>& columns) const;
  /// What makes an INSERT an upsert, in PostgreSQL and SQLite. Empty if there is no key.
  [[nodiscard]] std::string on_conflict(const std::vector<std::string>& columns,
                                        const std::vector<std::string>& key) const;
};

/// `text` as a standard string literal.
std::string literal(std::string_view text);

/// `query` as it can stand after FROM.
std::string as_subquery(std::string_view query);

/// `rows` cut at `boundaries`. Every row is in exactly one range; nulls are in the first.
std::vector<Selection> cut(const Selection& rows, const std::string& column,
                           const std::vector<Scalar>& boundaries);

/// The `columns` that are not in `key`.
std::vector<std::string> other_columns(std::vector<std::string> columns,
                                       const std::vector<std::string>& key);

/// Where `name` is among `names`: exactly, or else as the only one in any letter case. If it is
/// not, throws `usage` about `subject`.
std::size_t find_column(const std::vector<std::string>& names, std::string_view name,
                        std::string_view subject);

}  // namespace howdah::rows::database
