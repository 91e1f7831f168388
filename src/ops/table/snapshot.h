#pragma once

#include <string>
#include <vector>

#include "ops/table/commit_format.h"

namespace howdah::table {

/// A directory's entries with all of each load or none of it.
struct Snapshot {
  std::string directory;
  /// In name order, without the commit's own entries, marks, `_SUCCESS`, and files still being
  /// copied.
  std::vector<Listed> entries;
  /// Where the entries that are set aside are.
  std::string aside;
  /// What is to be left out of the subdirectories too.
  Unseen unseen;

  [[nodiscard]] std::string path_of(const Listed& entry) const;
};

/// Whether Hadoop's tools take a file of this name for no data.
inline bool is_hidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

/// Changes nothing, and never waits for a load. Throws `changed` if the directory never holds
/// still.
Snapshot take_snapshot(Store& store, const std::string& directory);

/// Differs from an earlier one if a commit in `directory` has taken a step since.
struct CommitStamp {
  std::optional<Timestamp> modified;
  std::optional<Listed> success;
  /// As in Snapshot.
  Unseen unseen;

  bool operator==(const CommitStamp&) const = default;
};

CommitStamp commit_stamp(Store& store, const std::string& directory);

/// For a listing of `directory` that showed its lock: whether that may have shown a part of a
/// commit, of a load that lives or was killed.
bool may_be_mid_commit(Store& store, const std::string& directory);

}  // namespace howdah::table
