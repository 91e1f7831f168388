#pragma once

#include "howdah/splits.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<SplitsOptions>& splits_declaration();

}  // namespace howdah
