#pragma once

#include <string>
#include <vector>

#include "base/glob.h"
#include "store/store.h"

namespace howdah::table {

struct Selection {
  bool hidden = false;
  bool recursive = false;
  GlobSet globs = GlobSet();
};

/// The paths of the files that hold the rows of `root`, in the order to read them. Links to files
/// are kept under their own names. What can be refused by its name alone is refused here.
std::vector<std::string> select_files(const Location& root, const Selection& selection);

}  // namespace howdah::table
