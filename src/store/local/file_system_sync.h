// Putting many small files on disk with one wait.
#pragma once

#include <sys/types.h>

#include <string>

namespace howdah::local {

/// Whether `directory`, or else the nearest that exists above it, lies on a disk of this machine.
/// Elsewhere each call is a round trip, which only threads can overlap.
bool is_on_own_disk(std::string directory);

/// Syncs the whole file system `device`, which holds `directory`, if that is sure to cover every
/// file and to be quick. False if it was not done, or failed: each file then needs its own sync.
bool sync_file_system(const std::string& directory, dev_t device);

}  // namespace howdah::local
