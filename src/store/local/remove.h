#pragma once

#include <string>

namespace howdah::local {

/// See Store::remove. It copes with any depth, and a link that takes a directory's place
/// meanwhile is not followed either.
void remove(const std::string& path, bool recursive);

}  // namespace howdah::local
