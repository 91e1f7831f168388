#include "net/stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/error.h"

namespace howdah::net {
namespace {

std::string cause(int error_number) { return std::generic_category().message(error_number); }

/// Returns 0 or an errno.
int connect_socket(const Descriptor& socket, const Address& address, Deadline deadline) {
  if (!socket.is_open()) return errno;
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (::connect(socket.get(), address.get(), address.length) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  if (wait_ready(socket.get(), POLLOUT, deadline) == 0) return ETIMEDOUT;
  int error_number = 0;
  socklen_t length = sizeof error_number;
  ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error_number, &length);
  return error_number;
}

}  // namespace

Stream::Stream(const Endpoint& peer, Duration connect_timeout, Duration timeout)
    : peer_(peer.text()), timeout_(timeout) {
  const Deadline deadline = Clock::now() + connect_timeout;
  int error_number = 0;
  for (const Address& address : resolve(peer, deadline)) {
    socket_ = Descriptor(
        ::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    error_number = connect_socket(socket_, address, deadline);
    if (error_number == 0) return;
  }
  fail(error_number == ETIMEDOUT ? ErrorCode::timeout : ErrorCode::connection,
       "cannot connect to {} ({})", peer_, cause(error_number));
}

void Stream::send(std::string_view bytes) {
  while (true) {
    bytes.remove_prefix(try_send(bytes));
    if (bytes.empty()) return;
    if (wait_ready(socket_.get(), POLLOUT, Clock::now() + timeout_) == 0) fail_silent();
  }
}

std::string_view Stream::peek(std::size_t count) {
  while (received().size() < count) {
    if (!try_receive(count) && wait(false, Clock::now() + timeout_) == 0) fail_silent();
  }
  return received().substr(0, count);
}

std::string_view Stream::take(std::size_t count) {
  const std::string_view bytes = peek(count);
  consume(count);
  return bytes;
}

std::size_t Stream::try_send(std::string_view first, std::string_view second) {
  std::array<iovec, 2> parts{
      {{.iov_base = const_cast<char*>(first.data()), .iov_len = first.size()},
       {.iov_base = const_cast<char*>(second.data()), .iov_len = second.size()}}};
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  const ssize_t count = ::sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
  if (count >= 0) return static_cast<std::size_t>(count);
  if (errno != EAGAIN && errno != EINTR) fail_broken(errno);
  return 0;
}

bool Stream::try_receive(std::size_t wanted) {
  make_room(std::max(wanted, received().size() + 1));
  const ssize_t count = ::recv(socket_.get(), buffer_.get() + end_, capacity_ - end_, 0);
  if (count == 0) fail(ErrorCode::connection, "{} closed the connection", peer_);
  if (count < 0) {
    if (errno != EAGAIN && errno != EINTR) fail_broken(errno);
    return false;
  }
  end_ += static_cast<std::size_t>(count);
  return true;
}

int Stream::wait(bool sending, Deadline deadline, const Waker* waker) const {
  return wait_ready(socket_.get(), POLLIN | (sending ? POLLOUT : 0), deadline, waker);
}

void Stream::make_room(std::size_t wanted) {
  const std::string_view kept = received();
  if (!kept.empty() && begin_ + wanted <= capacity_) return;
  if (const std::size_t needed = std::max(wanted, read_ahead_); capacity_ < needed) {
    capacity_ = std::max(needed, capacity_ + (capacity_ / 2));
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::ranges::copy(kept, larger.get());
    buffer_ = std::move(larger);
  } else {
    std::memmove(buffer_.get(), kept.data(), kept.size());
  }
  begin_ = 0;
  end_ = kept.size();
}

void Stream::fail_silent() const {
  fail(ErrorCode::timeout, "{} did not answer within {:g} s", peer_,
       std::chrono::duration<double>(timeout_).count());
}

void Stream::fail_broken(int error_number) const {
  fail(ErrorCode::connection, "lost the connection to {} ({})", peer_, cause(error_number));
}

}  // namespace howdah::net
