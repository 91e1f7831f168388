#pragma once

#include <memory>
#include <optional>
#include <string>

#include "store/store.h"

namespace howdah {

/// A trash in a home directory has this name. In the root of an encryption zone or of snapshots, a
/// directory of this name holds one trash for each user.
inline constexpr std::string_view trash_name = ".Trash";

/// Moves entries to a store's trash, where Hadoop's shell would put them. Thread-safe.
///
///     Trash trash(store);
///     if (const auto root = trash.root_for(path)) trash.move(path, *root).get();
///     else store->remove(path, true).get();
class Trash {
 public:
  /// The store must outlive the moves in flight; this object need not.
  explicit Trash(Store& store);

  /// The trash directory that takes `path`. None if deleting it is for good: there is no trash, or
  /// `path` is in it. Throws if that cannot be found out, and if `path` holds the trash.
  [[nodiscard]] std::optional<std::string> root_for(const std::string& path) const;

  /// Starts moving `path` to `root`/Current/`path`, and gives the path it ended at: a name that is
  /// taken there gets the time appended. Nothing is ever replaced or removed. Many moves can be in
  /// flight, and they make each parent once. `not_found` means that `path` is gone.
  Future<std::string> move(const std::string& path, const std::string& root) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace howdah
