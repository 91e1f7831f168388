#pragma once

#include "howdah/extract.h"
#include "howdah/load.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<ExtractOptions>& extract_declaration();
const Declaration<LoadOptions>& load_declaration();

/// For options that came through those declarations: each text given for one such as `--columns` is
/// a list with commas, and becomes single names.
ExtractOptions with_names_split(ExtractOptions options);
LoadOptions with_names_split(LoadOptions options);

/// What to tell the user of `count` rejected rows.
std::string rejects_note(const RowOptions& options, std::uint64_t count);

}  // namespace howdah
