#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "howdah/client.h"
#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah {

struct ListOptions {
  /// A directory, or a file, which lists itself. A link is followed here, and nowhere below.
  std::string path;
  /// Gives only entries of this type.
  std::optional<EntryType> only;
  /// Patterns for `Entry::relative` (docs/globs.md). If there are any, they alone decide how deep
  /// the listing goes.
  std::vector<std::string> globs;
  bool recursive = false;
  /// A directory is as new as the newest file in it, and a file that is being written is new.
  std::optional<std::chrono::milliseconds> older_than;
  std::optional<std::chrono::milliseconds> newer_than;
  /// Takes ages from the last parts of paths, such as "dt=%Y-%m-%d" or "year=%Y/month=%m", and not
  /// from modification times. A period counts by its end, and what does not fit is never given.
  std::string date_from;
  /// A local file that remembers what was given, so that each run gives only finished files that
  /// are new or have changed. One counts as given once the callback has returned.
  std::string state;
  /// Looks again and again until something matches, and after this long throws `not_found`.
  std::optional<std::chrono::milliseconds> wait;
};

/// Calls `on_entry` for each entry, on this thread and as they arrive: in the store's name order,
/// and a directory before its contents. The entry is valid during the call.
///
/// What cannot be read below the path goes to `on_unreadable`, and the listing goes on. Without
/// that callback, the first such error is thrown at the end. Any other error is thrown at once.
///
///     howdah::list(client, {.path = "/logs", .globs = {"**.gz"}},
///                  [](const howdah::Entry& entry) { std::puts(entry.path.c_str()); });
void list(const Client& client, const ListOptions& options,
          const std::function<void(const Entry&)>& on_entry,
          const std::function<void(const Error&)>& on_unreadable = {});

}  // namespace howdah
