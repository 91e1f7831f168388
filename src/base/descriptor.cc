#include "base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/error.h"
#include "base/fork.h"
#include "base/text.h"

namespace howdah {
namespace {

int milliseconds_until(Deadline deadline) {
  if (deadline == no_deadline) return -1;
  const auto left = std::chrono::ceil<Duration>(deadline - Clock::now()).count();
  return static_cast<int>(std::clamp<Duration::rep>(left, 0, INT_MAX));
}

/// How much of `wanted` a blocking descriptor that polls as writable takes without blocking.
/// Its flags are shared with other processes, so it cannot simply be made non-blocking.
std::size_t room_without_blocking(int fd, std::size_t wanted) {
  if (wanted <= PIPE_BUF) return wanted;
  const int capacity = ::fcntl(fd, F_GETPIPE_SZ);
  if (capacity < 0) return wanted;  // Not a pipe.
  int queued = 0;
  const bool empty = ::ioctl(fd, FIONREAD, &queued) == 0 && queued == 0;
  // A pipe counts pages, and one that is partly read or partly filled takes a whole slot.
  const int room = empty ? capacity : std::max(capacity - (2 * queued) - (2 * PIPE_BUF), PIPE_BUF);
  return std::min(wanted, static_cast<std::size_t>(room));
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

Waker::Waker() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_.is_open()) throw system_error(errno, "eventfd");
}

void Waker::wake() const { ::eventfd_write(fd(), 1); }

void Waker::reset() const {
  eventfd_t ignored = 0;
  ::eventfd_read(fd(), &ignored);
}

int wait_ready(int fd, int events, Deadline deadline, const Waker* waker) {
  thread_local PerProcess<Waker> own_waker;
  const Waker& wakeup = waker != nullptr ? *waker : own_waker.get();
  const std::stop_callback on_cancel(current_stop_token(), [&] { wakeup.wake(); });
  while (true) {
    throw_if_cancelled();
    std::array<pollfd, 2> watched{
        {{.fd = fd, .events = static_cast<short>(events)}, {.fd = wakeup.fd(), .events = POLLIN}}};
    const int count = ::poll(watched.data(), watched.size(), milliseconds_until(deadline));
    if (count < 0 && errno != EINTR) throw system_error(errno, "poll");
    const bool woken = watched[1].revents != 0;
    if (woken) wakeup.reset();
    if (count == 0 || watched[0].revents != 0 || (woken && waker != nullptr)) {
      throw_if_cancelled();
      return watched[0].revents;
    }
  }
}

bool is_pipe(int fd) {
  struct stat status{};
  return ::fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

std::size_t read_some(int fd, std::span<char> buffer, std::string_view name) {
  while (true) {
    wait_ready(fd, POLLIN, no_deadline);
    const ssize_t count = ::read(fd, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) throw system_error(errno, name);
  }
}

std::string read_whole_file(const std::string& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open()) throw system_error(errno, path);
  std::string content;
  std::array<char, 16384> buffer;
  while (const std::size_t count = read_some(file.get(), buffer, path)) {
    content.append(buffer.data(), count);
    if (content.size() > limit)
      fail(ErrorCode::limit, "{}: is too big for such a file (over {})", path, human_size(limit));
  }
  return content;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    wait_ready(fd, POLLOUT, no_deadline);
    const ssize_t count = ::write(fd, bytes.data(), room_without_blocking(fd, bytes.size()));
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR && errno != EAGAIN) {
      throw system_error(errno, name);
    }
  }
}

}  // namespace howdah
