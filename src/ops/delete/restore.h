#pragma once

#include "store/store.h"

namespace howdah {

/// Starts what `restore` does. Throws `bad_input` if the two are not in one store.
Future<void> start_restore(const Location& named_trash, const Location& named, std::uint64_t id);

}  // namespace howdah
