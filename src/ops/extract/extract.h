#pragma once

#include <string_view>

#include "howdah/extract.h"
#include "ops/state/given_files.h"
#include "ops/table/select_files.h"
#include "rows/table_reader.h"
#include "rows/text_format.h"

namespace howdah {

/// `extract`, for a caller that learns only later whether the rows arrived: it opens the state with
/// `open_state`, and leaves saving it to the caller. An export still keeps its own state.
ExtractResult extract(const Client& client, const ExtractOptions& options, const TextSink& sink,
                      const OpenState& open_state);

/// Throws `usage` for options that are wrong or contradict each other. Touches nothing.
void check_extract(const ExtractOptions& options);

// What an extract on one machine shares with one that is spread over several.

/// How the directory's files are read.
rows::ReadOptions source_side(const ExtractOptions& options);

/// Which they are. It refers to the codec of `source`.
table::Selection source_selection(const ExtractOptions& options, const rows::ReadOptions& source);

/// The text for rows with these columns. Throws if their names do not suit it; `path` is for that.
rows::TextFormatOptions output_side(const ExtractOptions& options, const rows::Columns& columns,
                                    std::string_view path);

}  // namespace howdah
