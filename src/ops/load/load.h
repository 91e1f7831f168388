#pragma once

#include "howdah/load.h"

namespace howdah {

/// Throws `usage` for options that are wrong or contradict each other. Touches nothing.
void check_load(const LoadOptions& options);

}  // namespace howdah
