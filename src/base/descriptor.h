#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/cancel.h"

namespace howdah {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  [[nodiscard]] bool is_open() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

/// Ends a `wait_ready` from another thread.
class Waker {
 public:
  Waker();
  /// Ends the wait that is under way, or else the next one.
  void wake() const;
  void reset() const;
  [[nodiscard]] int fd() const { return event_.get(); }

 private:
  Descriptor event_;
};

/// Waits for poll `events` on `fd` and returns those that came: none if the deadline or `waker`
/// came first. Throws if cancelled. A negative `fd` is never ready.
int wait_ready(int fd, int events, Deadline deadline, const Waker* waker = nullptr);

bool is_pipe(int fd);

/// Reads what is there from a file, pipe or terminal; 0 at its end. Wakes on cancellation.
/// `name` is for errors.
std::size_t read_some(int fd, std::span<char> buffer, std::string_view name);

/// All of a small file, which may be a pipe. More than `limit` bytes is a `limit` error.
std::string read_whole_file(const std::string& path, std::size_t limit);

/// Writes all of `bytes` to a file, pipe or terminal. Wakes on cancellation.
void write_all(int fd, std::string_view bytes, std::string_view name);

}  // namespace howdah
