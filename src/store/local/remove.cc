#include "store/local/remove.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "base/descriptor.h"
#include "base/path.h"
#include "store/local/listing.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

/// Removes a file, a link or an empty directory. Returns 0 or an errno.
int remove_entry(int directory, const char* name) {
  if (::unlinkat(directory, name, 0) == 0) return 0;
  if (errno != EISDIR) return errno;
  if (::unlinkat(directory, name, AT_REMOVEDIR) == 0) return 0;
  return errno == EEXIST ? ENOTEMPTY : errno;
}

/// Empties a tree with one descriptor and no recursion: it goes down by name and up by "..".
class TreeEmptier {
 public:
  explicit TreeEmptier(const std::string& root) : path_(root) { enter(AT_FDCWD, root); }

  void run() {
    while (levels_.size() > 1 || !levels_.back().names.empty()) {
      throw_if_cancelled();
      if (levels_.back().names.empty()) {
        leave();
        continue;
      }
      const std::string name = levels_.back().names.take();
      const int cause = remove_entry(current_.get(), name.c_str());
      if (cause == ENOTEMPTY) {
        path_.append("/").append(name);
        enter(current_.get(), name);
      } else {
        check_removed(cause, name);
      }
    }
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;
  struct Level {
    Identity identity;
    SortedNames names;
  };

  Identity move_to(int directory, const char* name) {
    Descriptor next(::openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (!next.is_open() || ::fstat(next.get(), &status) != 0) {
      // Not `not_found`, which would tell the caller that the whole tree is gone.
      if (errno == ENOENT || errno == ENOTDIR) fail_moved();
      throw lookup_error(errno, path_);
    }
    current_ = std::move(next);
    return {status.st_dev, status.st_ino};
  }

  void enter(int directory, const std::string& name) {
    const Identity identity = move_to(directory, name.c_str());
    levels_.push_back({.identity = identity, .names = read_names(current_.get(), path_)});
  }

  void leave() {
    levels_.pop_back();
    if (move_to(current_.get(), "..") != levels_.back().identity) fail_moved();
    const std::string name(base_name(path_));
    path_.resize(parent_path(path_).size());
    check_removed(remove_entry(current_.get(), name.c_str()), name);
  }

  void check_removed(int cause, const std::string& name) const {
    if (cause != 0 && cause != ENOENT) throw lookup_error(cause, join_path(path_, name));
  }

  [[noreturn]] void fail_moved() const {
    fail(ErrorCode::changed, "{}: was moved while it was being removed", url(path_));
  }

  std::string path_;
  Descriptor current_;
  std::vector<Level> levels_;
};

}  // namespace

void remove(const std::string& path, bool recursive) {
  // The root of all files gives EBUSY here, so it is never emptied.
  int cause = remove_entry(AT_FDCWD, system_path(path));
  if (cause == ENOTEMPTY && recursive) {
    TreeEmptier(path).run();
    cause = remove_entry(AT_FDCWD, path.c_str());
  }
  if (cause != 0) throw lookup_error(cause, path);
}

}  // namespace howdah::local
