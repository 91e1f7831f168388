#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace howdah {

/// The lines of standard input, or of another descriptor, as they arrive.
class LineInput {
 public:
  explicit LineInput(int fd);

  /// The next line that has arrived, with its line end, which the last may lack. It never waits,
  /// and is valid until `fill`.
  std::optional<std::string_view> next();

  /// Once `next` gives nothing: waits for more, or for the end, and returns false if the deadline
  /// or `waker` came first. Throws `limit` for a line longer than a message may be.
  bool fill(Deadline deadline = no_deadline, const Waker* waker = nullptr);

  [[nodiscard]] int fd() const { return fd_; }
  /// Whether every line has been given.
  [[nodiscard]] bool ended() const { return closed_ && start_ == end_; }
  /// The number of the line last given, from 1.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

 private:
  void make_room();

  int fd_;
  std::string buffer_;
  std::size_t start_ = 0;
  /// No line end lies between `start_` and here.
  std::size_t searched_ = 0;
  std::size_t end_ = 0;
  std::size_t line_number_ = 0;
  bool closed_ = false;
};

/// Lets a pipe hold more, so that the processes at its ends take turns less often.
void widen_pipe(int fd);

}  // namespace howdah
