// Where -cp, -put, -get and -mv put their sources.
#pragma once

#include <cstddef>

#include "cli/dfs/shell.h"

namespace howdah::cli::dfs {

/// Takes the last argument, which may be a glob with one match. With only one, it is the home.
Item take_destination(Shell& shell);

/// Throws unless `destination` can take so many sources.
void check_destination(const Item& destination, std::size_t sources, bool overwrites);

/// The destination itself, or the source's name in it. Throws if that lies within the source.
Item target_for(const Item& source, const Item& destination);

}  // namespace howdah::cli::dfs
