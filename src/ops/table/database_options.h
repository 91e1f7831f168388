#pragma once

#include "howdah/extract.h"
#include "howdah/load.h"
#include "ops/options/declaration.h"

namespace howdah {

/// `others`, followed by `--from` or `--to` and what goes with it.
Declaration<LoadOptions> with_database(Declaration<LoadOptions> others);
Declaration<ExtractOptions> with_database(Declaration<ExtractOptions> others);

}  // namespace howdah
