// Databases as the source of `load` and the target of `extract`. docs/databases.md has the rules.
//
// A database is a "postgresql://" URL, "sqlite:FILE", "odbc:STRING", or a saved connection's name.
// A table is "table" or "schema.table", in the letter case that the database has it in.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace howdah {

struct FromDatabase {
  /// Empty if the rows come from elsewhere.
  std::string database;
  /// One of these two.
  std::string table;
  std::string query;

  /// Read ranges of this column at once. The rows then come in no particular order.
  std::string split_by;
  /// The number of ranges and connections for that, up to 64; 4 by default.
  std::optional<unsigned> readers;

  /// Append only the rows that earlier loads by this column have not had. Its values must grow.
  std::string incremental;
  /// If the directory has no mark yet: the greatest value that it holds already.
  std::optional<std::string> last_value;
  /// How long to wait for open transactions that could commit rows below the new mark; a minute by
  /// default. With 0 they are not looked for, and their rows may be missed.
  std::optional<std::chrono::milliseconds> wait_for_writers;

  bool operator==(const FromDatabase&) const = default;
};

enum class ExportMode : std::uint8_t {
  /// Add the rows.
  insert,
  /// Delete the table's rows first.
  replace,
  /// A row takes the place of the one with its key. Of new rows with one key, the last counts.
  upsert,
};

/// The table must exist. It gets all of the rows or none.
struct ToDatabase {
  /// Empty if the rows go elsewhere.
  std::string database;
  std::string table;
  ExportMode mode = ExportMode::insert;
  /// For `upsert`; by default the primary key.
  std::vector<std::string> key;
  /// Let `replace` empty the table.
  bool allow_empty = false;

  bool operator==(const ToDatabase&) const = default;
};

}  // namespace howdah
