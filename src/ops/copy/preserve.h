#pragma once

#include <vector>

#include "howdah/copy.h"
#include "store/store.h"

namespace howdah {

/// Gives `copy` the `attributes` of `source`, whose entry is `entry`, as far as the source's store
/// knows them. Only what differs is changed. Throws `unsupported` if the copy's store has none.
void preserve_attributes(const Location& source, const Entry& entry, const Location& copy,
                         const std::vector<Attribute>& attributes);

}  // namespace howdah
