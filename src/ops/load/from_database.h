#pragma once

#include <memory>

#include "howdah/load.h"
#include "ops/table/staged_load.h"
#include "rows/database/reader.h"

namespace howdah {

/// Throws `usage` for options that do not go with `--from`, or that need it.
void check_from(const LoadOptions& options);

/// The rows that `options.from` asks for; of an incremental load, those past the mark of `staged`.
std::unique_ptr<rows::database::Reader> read_database(const LoadOptions& options,
                                                      const table::StagedLoad& staged,
                                                      bool deals_out = false);

}  // namespace howdah
