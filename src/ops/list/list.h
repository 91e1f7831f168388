#pragma once

#include <functional>

#include "howdah/list.h"
#include "ops/options/declaration.h"
#include "ops/walk/walker.h"

namespace howdah {

const Declaration<ListOptions>& list_declaration();

/// `list`, for a path that is resolved already: `path`, `state` and `wait` are not used.
void list(const Location& root, const ListOptions& options,
          const std::function<void(const WalkStep&)>& on_entry,
          const std::function<void(const Error&)>& on_unreadable);

}  // namespace howdah
