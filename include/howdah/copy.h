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

enum class Attribute : std::uint8_t { times, owner, group, mode, acl, extended };

struct CopyOptions {
  /// A file or a directory, in any store.
  std::string source;
  /// Becomes a copy of `source`, which is never put inside it. The two may not overlap.
  std::string destination;
  /// Copies only files that match, and what is in directories that do (docs/globs.md).
  std::vector<std::string> globs;
  /// Copies only files that are older.
  std::optional<std::chrono::milliseconds> older_than;
  /// Replaces files that differ. Without it, each is a failure.
  bool update = false;
  /// Deletes what the source lacks, once all else has succeeded. An empty source is refused.
  bool delete_extra = false;
  /// Deletes each source file once its copy is verified.
  bool move = false;
  /// What those two delete does not go to the trash.
  bool permanent = false;
  /// Keeps every Attribute but those in `not_preserved`.
  bool preserve = false;
  std::vector<Attribute> not_preserved;
  /// Bytes a second, over all files; 0 for no limit.
  std::uint64_t bandwidth = 0;
  bool dry_run = false;
  /// Told of each further lot of bytes that has moved, on any thread.
  std::function<void(std::uint64_t bytes)> progress;
};

enum class CopyStatus : std::uint8_t {
  copied,
  /// The destination has the same file already.
  skipped,
  moved,
  would_copy,
  would_move,
  /// These three are about an entry of the destination that the source lacks.
  deleted,
  trashed,
  would_delete,
  failed,
};

/// The status as it is printed, such as "would-copy".
std::string_view status_name(CopyStatus status);

struct CopyResult {
  /// The source's entry, or the one that was deleted.
  Entry entry;
  CopyStatus status = CopyStatus::failed;
  /// The copy's path in full; empty for a deleted entry.
  std::string target;
  /// Where `entry` is now, if it went to the trash.
  std::string trash;
  std::optional<Error> error;
};

/// Copies files in parallel and large ones in parts. Each appears whole and verified or not at all,
/// and those that are the same are skipped, so running it again resumes.
///
/// `on_result` hears of each file once its status is true, on this thread, and of each directory
/// that fails. One failure does not stop the other files, and the first is thrown at the end.
///
///     howdah::copy(client, {.source = "prod:/warehouse", .destination =
///     "s3a://backup/warehouse"});
void copy(const Client& client, const CopyOptions& options,
          const std::function<void(const CopyResult&)>& on_result = {});

}  // namespace howdah
