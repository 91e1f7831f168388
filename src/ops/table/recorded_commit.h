#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ops/table/records.h"

namespace howdah::table {

struct RecordedCommit {
  Location directory;
  std::string id;
  /// The directory in which the load's files are, whole, and their paths below it.
  std::string source;
  std::vector<std::string> files;
  bool replaces = false;
  Duration patience;
  /// Runs once no other load can commit, before anything is changed. It throws to refuse.
  std::function<void()> check;
};

/// What failed after the commit, and is left to the next load.
struct Unfinished {
  Error cause;
  /// Files that the load replaces may still be there, and other readers would take them for data.
  bool leaves_old_files = false;
};

/// A load's own steps of version 3. If this throws, nothing was loaded, unless the code is
/// `outcome_unknown`.
std::optional<Unfinished> commit_by_record(const RecordedCommit& commit);

}  // namespace howdah::table
