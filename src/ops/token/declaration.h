#pragma once

#include "howdah/token.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<TokenOptions>& token_declaration();

}  // namespace howdah
