#pragma once

#include <memory>

#include "howdah/load.h"
#include "rows/row_target.h"

namespace howdah::table {

/// Throws `usage` for options that make no file format, so that a load stops before it begins.
void check_stored_format(const LoadOptions& options);

/// The names and types that the files of a load will give back.
rows::Columns columns_as_stored(const LoadOptions& options, rows::Columns columns);

/// Whether there can be a file with these columns: others do not read Parquet that has none.
bool can_store(const LoadOptions& options, const rows::Columns& columns);

/// The format of the files that a load writes.
std::unique_ptr<rows::FileFormat> make_stored_format(const LoadOptions& options,
                                                     const rows::Columns& columns);

}  // namespace howdah::table
