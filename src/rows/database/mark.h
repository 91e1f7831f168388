// How far the incremental loads of a directory have come. docs/databases.md has the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/sql.h"

namespace howdah::rows::database {

/// The rows that were loaded of those with one value, which the column alone cannot tell from rows
/// that get that value later.
struct Ties {
  static constexpr std::size_t max_digests = 50'000;

  std::uint64_t count = 0;
  /// One for each row, or none if there are too many.
  std::vector<std::uint64_t> digests;
};

struct Mark {
  std::string database;
  /// The table or the query.
  std::string source;
  std::string column;
  /// The quoted names of the columns that digests are of; empty for all.
  std::string key;
  /// Every row below it has been loaded. Nothing while no row has had a value.
  std::optional<Scalar> value;
  Ties at_value;
  Ties nulls;
};

std::string format_mark(const Mark& mark);
/// Throws `corrupt`, or `unsupported` for another version.
Mark parse_mark(std::string_view text);

}  // namespace howdah::rows::database
