#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace howdah {

struct Mount {
  /// "/" for a fallback, which serves what no other mount does.
  std::string path;
  /// An error here is the error of every call below `path`, and of no other.
  Result<Location> target;
};

/// Where the paths of a ViewFS lead.
///
/// A target's trash may lie outside every mount. Such a path is written "//N/path", with N the
/// number of a mount in that store. It is not normal, so nothing that a user writes can name it.
class MountTable {
 public:
  /// A path in a mount's store.
  struct Route {
    const Mount* mount;
    Store* store;
    std::string path;
  };

  /// Paths are normal and distinct.
  explicit MountTable(std::vector<Mount> mounts) : mounts_(std::move(mounts)) {}

  [[nodiscard]] const std::vector<Mount>& mounts() const { return mounts_; }

  /// By the deepest mount at or above `path`; none if there is none. Throws that mount's error.
  [[nodiscard]] std::optional<Route> route(std::string_view path) const;
  /// The path that leads to `target_path` in the store of `mount`.
  [[nodiscard]] std::string path_of(const Mount& mount, std::string_view target_path) const;
  [[nodiscard]] static bool is_outside(std::string_view path) { return path.starts_with("//"); }

  /// Whether `path` is a mount point or holds one.
  [[nodiscard]] bool is_fixed(std::string_view path) const;
  /// The names in `directory` that are mount points or hold one, in HDFS's order.
  [[nodiscard]] std::vector<std::string> fixed_names(std::string_view directory) const;

 private:
  [[nodiscard]] const Mount* deepest(std::string_view path) const;

  std::vector<Mount> mounts_;
};

/// HDFS's order, in which bytes are signed.
bool is_listed_before(std::string_view left, std::string_view right);

}  // namespace howdah
