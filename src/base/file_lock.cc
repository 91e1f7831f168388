#include "base/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"

namespace howdah {

std::string real_path(const std::string& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string();
}

Descriptor lock_file(const std::string& path, Duration patience) {
  const std::string name = real_path(path) + ".lock";
  Descriptor file(::open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file.is_open()) throw system_error(errno, name);
  const Deadline deadline = Clock::now() + patience;
  while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw system_error(errno, name);
    if (Clock::now() >= deadline) {
      fail(ErrorCode::busy, "{}: another process holds it; wait for that one, or end it", name);
    }
    sleep_for(std::chrono::milliseconds(5));
  }
  return file;
}

}  // namespace howdah
