// A partition is also read and loaded by its own path, where its table's lock does not show.
#pragma once

#include <optional>
#include <string>

#include "store/store.h"

namespace howdah::table {

struct SetAside {
  /// The directory whose lock the overwrite holds.
  std::string table;
  /// Where the partition is meanwhile, if the table had it.
  std::string path;
};

/// Nothing unless `partition` is a `key=value` directory that an overwrite of its table, live or
/// dead, has moved out of the way without committing. A table that may not be read has none.
std::optional<SetAside> find_set_aside(Store& store, const std::string& partition);

}  // namespace howdah::table
