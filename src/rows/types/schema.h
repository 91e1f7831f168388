// The names of types, and `--schema`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/row.h"

namespace howdah::rows {

/// The type that SQL, Hive or Spark calls `name`, in any letter case: "bigint", "DECIMAL(12, 2)",
/// "timestamp with time zone". Nothing for a name that is not known.
std::optional<ColumnType> parse_type(std::string_view name);

/// The name that messages use, and that `parse_type` reads back.
std::string type_name(const ColumnType& type);

struct Schema {
  /// One for each type, or none.
  std::vector<std::string> names;
  std::vector<ColumnType> types;
};

/// Reads "id:bigint,price:decimal(12,2)", or types alone. Throws `usage`.
Schema parse_schema(std::string_view text);

/// `columns` with the types of `schema`. Named types go to the columns of those names, and leave
/// the others as they are; where the columns have no names, they give them theirs. Types alone
/// go to the columns in order. Throws `usage` if the two do not fit.
Columns with_schema(Columns columns, const Schema& schema);

/// Throws `bad_input` if both have types, and those of a column differ. The names are for that.
void check_same_types(const Columns& columns, const Columns& others, std::string_view name,
                      std::string_view others_name);

}  // namespace howdah::rows
