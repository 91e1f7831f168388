#include "store/local/open_files.h"

#include <filesystem>
#include <functional>

#include "base/cancel.h"

namespace howdah::local {
namespace {

namespace fs = std::filesystem;

/// Processes come and go meanwhile, so no error counts.
void for_each_in(const fs::path& directory, const std::function<void(const fs::path&)>& visit) {
  std::error_code error;
  for (fs::directory_iterator next(directory, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    visit(next->path());
  }
}

}  // namespace

std::set<std::string> files_being_written() {
  std::set<std::string> paths;
  for_each_in("/proc", [&](const fs::path& process) {
    throw_if_cancelled();
    for_each_in(process / "fd", [&](const fs::path& descriptor) {
      // The link's own mode tells how the file is open. Following it could hang on a dead mount.
      std::error_code error;
      const fs::perms mode = fs::symlink_status(descriptor, error).permissions();
      if (!error && (mode & fs::perms::owner_write) != fs::perms::none)
        paths.insert(fs::read_symlink(descriptor, error).string());
    });
  });
  return paths;
}

}  // namespace howdah::local
