#pragma once

#include <set>
#include <string>

namespace howdah::local {

/// The real paths of the files that are open for writing, as far as /proc shows them: those of this
/// user's processes, and for root all.
std::set<std::string> files_being_written();

}  // namespace howdah::local
