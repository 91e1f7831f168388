#pragma once

#include <memory>
#include <string>
#include <vector>

#include "store/viewfs/mount_table.h"

namespace howdah {

struct ViewStoreOptions {
  /// How its URLs begin, such as "viewfs://cluster".
  std::string prefix;
  std::vector<Mount> mounts;
  std::string home = "/";
  /// A rename may cross mounts that lead into one store.
  bool renames_across_mounts = false;
};

/// Other stores under one root, as in Hadoop's ViewFS. The directories above mount points always
/// exist. They and the mount points cannot be moved or removed.
std::shared_ptr<Store> make_view_store(ViewStoreOptions options);

}  // namespace howdah
