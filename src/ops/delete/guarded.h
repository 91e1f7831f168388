#pragma once

#include "ops/delete/removal.h"

namespace howdah {

/// Deletes a directory that was chosen for what it holds, without taking along anything too new or
/// excluded that it has gained since. Blocks.
///
/// It is judged once more. Then, for the trash, it is moved whole, checked there, and moved back if
/// need be. For good, it is deleted entry by entry and never recursively, so that a newcomer stays
/// and keeps its directories.
DeleteResult delete_guarded(const std::shared_ptr<Store>& store, const Removal& removal,
                            const Target& target);

}  // namespace howdah
