#include "store/local/directories.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <map>
#include <mutex>

#include "base/descriptor.h"
#include "base/fork.h"
#include "base/path.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

/// Returns 0 or an errno.
int sync_now(const std::string& path) noexcept {
  const Descriptor directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory.is_open() && ::fsync(directory.get()) == 0) return 0;
  // Some cannot be synced: a directory that we may write but not read, one that has been moved
  // away, and any on a file system without the call.
  return errno == EACCES || errno == ENOENT || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
}

/// Group commit: one sync serves every thread that asked before it began.
class SharedSyncs {
 public:
  /// Returns 0 or an errno.
  int sync(std::string_view path) {
    std::unique_lock lock(mutex_);
    const auto slot = directories_.try_emplace(std::string(path)).first;
    Directory& directory = slot->second;
    ++directory.waiting;
    const std::uint64_t needed = directory.begun + 1;
    while (directory.ended < needed) {
      if (directory.begun > directory.ended) {
        directory.changed.wait(lock);
        continue;
      }
      ++directory.begun;
      lock.unlock();
      const int cause = sync_now(slot->first);
      lock.lock();
      if (cause != 0) directory.failure = cause;
      ++directory.ended;
      directory.changed.notify_all();
    }
    const int failure = directory.failure;
    if (--directory.waiting == 0) directories_.erase(slot);
    return failure;
  }

 private:
  struct Directory {
    std::condition_variable changed;
    std::uint64_t begun = 0;
    std::uint64_t ended = 0;
    std::size_t waiting = 0;
    /// A later sync does not make up for one that failed, so this is never cleared.
    int failure = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Directory> directories_;
};

}  // namespace

void sync_directory(std::string_view path) {
  static PerProcess<SharedSyncs> syncs;
  if (const int cause = syncs.get().sync(path); cause != 0) throw system_error(cause, url(path));
}

// NOLINTBEGIN(misc-no-recursion): one level for each part of a path that the kernel accepted.
void make_directories(const std::string& path, std::uint16_t permissions) {
  int outcome = ::mkdir(system_path(path), permissions);
  if (outcome != 0 && errno == ENOENT) {
    make_parents(path, permissions | S_IWUSR | S_IXUSR);
    outcome = ::mkdir(path.c_str(), permissions);
  }
  if (outcome == 0) {
    sync_directory(parent_path(path));
    return;
  }
  const int cause = errno;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    throw system_error(cause, url(path));
  }
}

void make_parents(const std::string& path, std::uint16_t permissions) {
  try {
    make_directories(std::string(parent_path(path)), permissions);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::already_exists) throw system_error(ENOTDIR, url(path));
    throw;
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace howdah::local
