// The listing of a directory that holds mount points.
#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace howdah {

/// A mount point, or a directory above one.
struct FixedEntry {
  std::string name;
  Future<Entry> entry;
};

/// A directory that only the mount table has.
Entry virtual_directory();

/// Whether a target has said that it has no directory there.
bool is_no_directory(const Result<Entry>& entry);

/// The directory's `own` pages, if it has any, with `fixed` among them and hiding their namesakes.
/// An entry that cannot be described is listed all the same, so that a walk reports it alone.
Future<Page> merge_listing(Future<Page> own, std::vector<FixedEntry> fixed);

}  // namespace howdah
