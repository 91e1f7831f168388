#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace howdah {

class BatchCommit;

/// How the name of a file that is not whole yet ends, here and in Hadoop's shell.
inline constexpr std::string_view staging_suffix = "._COPYING_";

/// How the hidden names for a file called `name` start.
std::string staging_prefix(std::string_view name);

struct StagedOptions {
  /// Replace a file that is there. The new one keeps its group where the user may set that, and
  /// gets no permission that the old one lacked, also in another group. A link is followed, and a
  /// device or pipe is simply written to.
  bool replace = false;
  CreateOptions create;
  /// The group that the permissions are meant for, if any. In another group, the file gives its
  /// group and others only the rights that were meant for both.
  std::string group;
  /// Is given the path of the whole file before that gets its name, and may throw. It is not called
  /// where the store `creates_whole`.
  std::function<void(const std::string& hidden)> inspect;
  /// A replacement gets the permissions of a new file, as it does from Hadoop's shell.
  bool forgets_old_mode = false;
  /// The caller has seen that the path is free, so only `commit` finds out if it no longer is.
  bool was_free = false;
};

/// A writer whose file appears at `path` whole or not at all: it writes under a hidden name in
/// the same directory, which `commit` renames and dropping removes. Missing parents are made.
///
/// A path that is taken gives `already_exists`, or with `replace` `is_a_directory` if a directory
/// has it. If it is taken only meanwhile, `commit` gives `already_exists`. `store` must outlive
/// the writer.
std::unique_ptr<Writer> create_staged(Store& store, const std::string& path,
                                      StagedOptions options = {});

/// Commits writers that `create_staged` gave for `store`, and drops them. Each has its own result.
std::vector<Result<void>> commit_staged(BatchCommit& store,
                                        std::vector<std::unique_ptr<Writer>> writers);

}  // namespace howdah
