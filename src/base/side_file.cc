#include "base/side_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/own_file.h"

namespace howdah {
namespace {

bool is_file_of(const struct stat& status, int fd) {
  struct stat other{};
  return ::fstat(fd, &other) == 0 && other.st_dev == status.st_dev && other.st_ino == status.st_ino;
}

}  // namespace

SideFile::SideFile(const std::string& path, Access access, int input_fd)
    : path_(own_file(path)), access_(access), file_(open(O_APPEND)) {
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0) throw system_error(errno, path_);
  if (!S_ISREG(status.st_mode)) return;
  if (is_file_of(status, input_fd)) {
    fail(ErrorCode::usage, "{} is the file being read; name another to write to", path_);
  }
  // /dev/stderr, say, may lead to a log that is not ours to empty.
  if (is_file_of(status, STDOUT_FILENO) || is_file_of(status, STDERR_FILENO)) return;
  if (access_ == Access::owner_only && ::fchmod(file_.get(), 0600) != 0) {
    fail(ErrorCode::usage, "{}; it must be private to you", system_error(errno, path_).message());
  }
  has_old_content_ = status.st_size > 0;
}

void SideFile::write(std::string_view bytes) {
  if (std::exchange(has_old_content_, false)) drop_old_content();
  is_synced_ = is_synced_ && bytes.empty();
  write_all(file_.get(), bytes, path_);
}

void SideFile::sync() {
  if (std::exchange(is_synced_, true)) return;
  if (::fsync(file_.get()) != 0) {
    // A pipe or a terminal has no disk.
    if (errno == EINVAL || errno == EROFS) return;
    throw system_error(errno, path_);
  }
  const std::string directory = path_.substr(0, path_.rfind('/') + 1) + ".";
  // Not every directory that can be written to can be opened.
  const Descriptor names(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (names.is_open()) ::fsync(names.get());
}

Descriptor SideFile::open(int flags) const {
  const mode_t mode = access_ == Access::owner_only ? 0600 : 0666;
  Descriptor file(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode));
  if (!file.is_open()) fail(ErrorCode::usage, "{}", system_error(errno, path_).message());
  return file;
}

void SideFile::drop_old_content() {
  struct stat status{};
  const bool replaceable = access_ == Access::owner_only && ::lstat(path_.c_str(), &status) == 0 &&
                           is_file_of(status, file_.get());
  if (replaceable && ::unlink(path_.c_str()) == 0) {
    file_ = open(O_EXCL);
  } else if (::ftruncate(file_.get(), 0) != 0) {
    throw system_error(errno, path_);
  }
}

}  // namespace howdah
