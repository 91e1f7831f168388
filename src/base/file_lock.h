#pragma once

#include <string>

#include "base/cancel.h"
#include "base/descriptor.h"

namespace howdah {

/// Where a local path leads, so that all names of a file share one lock. It need not exist.
std::string real_path(const std::string& path);

/// Keeps other processes that lock `path` out while the result is open, through the file
/// `path`.lock. Throws `busy` if one has held it for `patience`.
Descriptor lock_file(const std::string& path, Duration patience);

}  // namespace howdah
