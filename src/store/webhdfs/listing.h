#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// Part of a directory.
struct Listing {
  std::vector<Entry> entries;
  /// Gives the next part, and blocks; empty after the last.
  std::function<Listing(Service&)> next;
};

/// A file gives `not_a_directory`.
Listing list(Service& service, const std::string& path);

}  // namespace howdah::webhdfs
