// Blocking questions to a store, for callers that have nothing else to do meanwhile.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/store.h"

namespace howdah {

/// The answer of a `Store::stat`; nothing if the path is missing. Any other error is thrown.
std::optional<Entry> entry_if_any(Result<Entry> answer);

/// The entry at `path`; nothing if it is missing.
std::optional<Entry> stat_if_any(Store& store, const std::string& path);

/// Hands every entry of `directory` to `take` in name order, fetching one page ahead.
void for_each_entry(Store& store, const std::string& directory,
                    const std::function<void(Entry&)>& take);

}  // namespace howdah
