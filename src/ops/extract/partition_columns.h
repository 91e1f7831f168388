#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rows/stored/stored.h"

namespace howdah {

/// As `rows::open_stored`, with the values of Hive's partition directories as last columns.
/// `directories` has the relative path that leads to each file; all must name the same keys. A key
/// that the files have as a column already is not added. `options.columns` may end with the keys.
/// With `pieces`, only those are read.
std::unique_ptr<rows::StoredSource> open_partitioned(
    Store& store, std::vector<rows::StoredFile> files, std::vector<std::string> directories,
    rows::ReadOptions options, const std::vector<rows::Piece>* pieces = nullptr);

}  // namespace howdah
