#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/client.h"
#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah {

struct DeleteOptions {
  /// A local path must be written with "file:". A store's root is refused. No link is followed.
  std::vector<std::string> paths;
  /// Deletes what these patterns select below each path (docs/globs.md), and keeps the path.
  std::vector<std::string> globs;
  /// A directory is as new as the newest file in it, and a file that is being written is new.
  std::optional<std::chrono::milliseconds> older_than;
  /// Allows directories to be deleted. One that is too new stays whole, and one that holds
  /// something excluded loses only the rest.
  bool recursive = false;
  /// As `recursive`, for what each path holds; the path itself stays.
  bool contents = false;
  bool dry_run = false;
  /// Does not use the trash.
  bool permanent = false;
  /// A missing path is no error.
  bool missing_ok = false;
  /// Refuses, before deleting anything, to delete more files than this. Those inside directories
  /// count.
  std::optional<std::uint64_t> max_files;
  /// Takes ages from the last parts of paths, such as "dt=%Y-%m-%d" or "year=%Y/month=%m", and not
  /// from modification times. A period counts by its end, and what does not fit is never taken.
  std::string date_from;
  /// Below each path, this many of the newest matches stay, and all that tie with the last of them.
  /// It needs `globs` or `contents`.
  std::optional<std::uint64_t> keep_last;
};

enum class DeleteStatus : std::uint8_t {
  trashed,
  deleted,
  would_delete,
  skipped,
  not_found,
  failed,
  /// The server was asked and its answer was lost.
  outcome_unknown,
};

/// The status as it is printed, such as "would-delete".
std::string_view status_name(DeleteStatus status);

struct DeleteResult {
  /// As it was found. Only its `path` is set if it never was.
  Entry entry;
  DeleteStatus status = DeleteStatus::failed;
  /// Where a trashed entry is now.
  std::string trash;
  /// For a directory that would be deleted: a mark of all that it holds, at every depth.
  std::string digest;
  /// Why it was skipped: "directory", "too-new", "undated", "changed", "unmatched", "link" or
  /// "trash".
  std::string_view reason;
  /// The files that it stands for. Those in a directory are counted only with `max_files`.
  std::uint64_t files = 0;
  /// Set for whatever counts as a failure.
  std::optional<Error> error;
};

/// Deletes many entries at once, into the trash where the store has one. If that move fails, the
/// entry stays.
///
/// `on_result` hears of each entry once its status is true, in order and on this thread; also of
/// those in flight when the call is cancelled. One entry's failure does not stop the others, and
/// the first is thrown at the end.
void delete_paths(const Client& client, const DeleteOptions& options,
                  const std::function<void(const DeleteResult&)>& on_result = {});

/// Moves a trashed entry back, given the `trash`, `entry.path` and `entry.id` of its result.
/// Missing parents are made. Throws `already_exists` rather than replace anything. If the entry
/// with this `id` is back already, nothing is left to do.
///
/// The trash's dated checkpoints are searched too. `id` tells the entry from others that were
/// deleted under the same name; without it, the one at `trash` is taken, or else the only one.
void restore(const Client& client, std::string_view trash, std::string_view path,
             std::uint64_t id = 0);

}  // namespace howdah
