#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/dfs/item.h"

namespace howdah::cli::dfs {

/// Adds to `matches`, without their `shown`, what an absolute glob matches that has no '/' inside
/// braces. Only the directories above a wildcard are listed. Returns whether there was a wildcard.
bool match_glob(const std::shared_ptr<Store>& store, std::string_view pattern,
                std::vector<Item>& matches);

}  // namespace howdah::cli::dfs
