#pragma once

#include "howdah/extract.h"
#include "ops/state/given_files.h"

namespace howdah {

/// `extract`, for a caller that learns only later whether the rows arrived: it opens the state with
/// `open_state`, and leaves saving it to the caller. An export still keeps its own state.
ExtractResult extract(const Client& client, const ExtractOptions& options, const TextSink& sink,
                      const OpenState& open_state);

/// Throws `usage` for options that are wrong or contradict each other. Touches nothing.
void check_extract(const ExtractOptions& options);

}  // namespace howdah
