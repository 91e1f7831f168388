#pragma once

#include "howdah/load.h"
#include "rows/row.h"
#include "store/store.h"

namespace howdah {

/// Refuses to append rows that could not be read together with those that are there: their files
/// would have other `columns` or another order of them, another format, delimiter or header, or sit
/// in other partition directories.
void check_fits(const Location& directory, const LoadOptions& options,
                const rows::Columns& columns);

}  // namespace howdah
