#pragma once

#include <functional>

#include "store/store.h"

namespace howdah {

/// Gives a function that puts any location behind a guard, through which nothing can be changed:
/// each call that would is refused, and of the facets only those that read are there. A store gets
/// the same guard each time. The function is thread-safe.
std::function<Location(const Location&)> make_read_only_guard();

}  // namespace howdah
