#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "howdah/client.h"

namespace howdah::cli {

/// The entries of one directory, in any store, whose paths start with `typed` and are written as it
/// is. Directories end in '/'. Dotted names come only once their dot is typed.
std::vector<std::string> paths_starting_with(const Client& client, std::string_view typed);

}  // namespace howdah::cli
