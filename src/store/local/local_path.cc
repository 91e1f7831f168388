#include "store/local/local_path.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace howdah::local {
namespace {

namespace fs = std::filesystem;

constexpr int max_links = 40;  // The kernel's limit.

}  // namespace

const char* system_path(const std::string& path) {
  if (const std::size_t nul = path.find('\0'); nul != std::string::npos) {
    fail(ErrorCode::invalid_path, "{}\\0...: a path cannot hold a NUL character",
         url(path.substr(0, nul)));
  }
  return path.c_str();
}

Error lookup_error(int error_number, std::string_view path) {
  return system_error(error_number == ENOTDIR ? ENOENT : error_number, url(path));
}

std::string follow_link(const std::string& path) {
  fs::path current = system_path(path);
  for (int followed = 0; followed < max_links; ++followed) {
    std::error_code error;
    const fs::path target = fs::read_symlink(current, error);
    if (error) return current.string();
    // The kernel refuses to follow a link that someone else planted in a directory such as /tmp.
    if (::access(current.c_str(), F_OK) != 0 && errno == EACCES) throw lookup_error(errno, path);
    current = fs::weakly_canonical(current.parent_path() / target, error);
    if (error) throw lookup_error(error.value(), path);
    if (!current.has_filename()) current = current.parent_path();
  }
  throw lookup_error(ELOOP, path);
}

std::optional<int> inherited_descriptor(const std::string& path) {
  fs::path current = system_path(path);
  for (int followed = 0; followed < max_links; ++followed) {
    std::error_code error;
    const fs::path target = fs::read_symlink(current, error);
    if (error) break;
    if (fs::equivalent(current.parent_path(), "/proc/self/fd", error)) {
      const int fd = std::stoi(current.filename().string());
      // Those that were opened here all have FD_CLOEXEC.
      return ::fcntl(fd, F_GETFD) == 0 ? std::optional(fd) : std::nullopt;
    }
    current = current.parent_path() / target;
  }
  return std::nullopt;
}

}  // namespace howdah::local
