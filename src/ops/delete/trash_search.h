#pragma once

#include <cstdint>
#include <string>

#include "store/store.h"

namespace howdah {

/// Finds where an entry is that was trashed to `path`: there, or in one of the dated checkpoints
/// that Hadoop renames the trash's "Current" to. Gives `not_found` if it is nowhere.
///
/// A name can be deleted again and again, so only an entry with that `Entry::id` will do. With an
/// `id` of 0, it is the entry at `path`, or else the only one in the checkpoints.
Future<std::string> find_trashed(Store& store, const std::string& path, std::uint64_t id);

}  // namespace howdah
