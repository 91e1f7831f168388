#pragma once

#include "howdah/load.h"
#include "ops/table/staged_load.h"
#include "rows/table_reader.h"

namespace howdah {

/// Throws `usage` for options that are wrong or contradict each other. Touches nothing.
void check_load(const LoadOptions& options);

// What a load on one machine shares with one that is spread over several.

/// Throws `usage` for options that contradict each other.
table::LoadMode check_load_options(const LoadOptions& options);

/// How the input is read.
rows::ReadOptions input_side(const LoadOptions& options);

/// Commits, and completes `result` with what that tells.
void commit_load(table::StagedLoad& staged, bool may_replace, LoadResult& result);

}  // namespace howdah
