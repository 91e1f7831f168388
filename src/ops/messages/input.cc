#include "ops/messages/input.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/message.h"
#include "base/text.h"

namespace howdah {
namespace {

constexpr std::size_t read_size = std::size_t{256} << 10U;
constexpr int pipe_size = 1 << 20;

}  // namespace

void widen_pipe(int fd) { ::fcntl(fd, F_SETPIPE_SZ, pipe_size); }

LineInput::LineInput(int fd) : fd_(fd) { widen_pipe(fd); }

std::optional<std::string_view> LineInput::next() {
  const std::string_view arrived(buffer_.data(), end_);
  const std::size_t line_end = arrived.find('\n', searched_);
  const bool whole = line_end != std::string_view::npos;
  searched_ = whole ? line_end + 1 : end_;
  if (!whole && (!closed_ || start_ == end_)) return std::nullopt;
  ++line_number_;
  const std::string_view line = arrived.substr(start_, searched_ - start_);
  start_ = searched_;
  return line;
}

bool LineInput::fill(Deadline deadline, const Waker* waker) {
  if (closed_) return true;
  make_room();
  if (wait_ready(fd_, POLLIN, deadline, waker) == 0) return false;
  const std::size_t count =
      read_some(fd_, std::span(buffer_).subspan(end_, read_size), "standard input");
  end_ += count;
  closed_ = count == 0;
  return true;
}

void LineInput::make_room() {
  if (end_ - start_ > max_message_size) {
    fail(ErrorCode::limit, "line {} of standard input is longer than the limit of {}",
         line_number_ + 1, human_size(max_message_size));
  }
  if (start_ > 0) {
    std::ranges::copy(std::string_view(buffer_).substr(start_, end_ - start_), buffer_.begin());
    end_ -= start_;
    searched_ -= start_;
    start_ = 0;
  }
  buffer_.resize(std::max(buffer_.size(), end_ + read_size));
}

}  // namespace howdah
