#pragma once

#include "howdah/extract.h"
#include "howdah/load.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<ExtractOptions>& extract_declaration();
const Declaration<LoadOptions>& load_declaration();

/// Turns the texts given for an option such as `--columns`, each a list with commas, into single
/// names.
void split_names(std::vector<std::string>& names);

/// What to tell the user of `count` rejected rows.
std::string rejects_note(const RowOptions& options, std::uint64_t count);

}  // namespace howdah
