#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// Store::trash_root, with the server asked once for each directory. Thread-safe.
class TrashRoots {
 public:
  std::optional<std::string> of(Service& service, const std::string& path);

 private:
  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> by_directory_;
};

}  // namespace howdah::webhdfs
