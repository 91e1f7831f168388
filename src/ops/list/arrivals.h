#pragma once

#include "ops/list/list.h"
#include "ops/state/given_files.h"

namespace howdah {

/// Throws `usage` if `state` or `wait` contradicts the other options.
void check_arrivals(const ListOptions& options);

/// `list`, with `options.wait`, and with `given` as its state unless that is null. A file is added
/// to the state once `on_entry` has returned, and the caller saves it.
void list_arrivals(const Location& root, const ListOptions& options, GivenFiles* given,
                   const std::function<void(const WalkStep&)>& on_entry,
                   const std::function<void(const Error&)>& on_unreadable);

}  // namespace howdah
