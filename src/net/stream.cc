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
#include "base/log.h"

namespace howdah::net {
namespace {

constexpr std::size_t max_sealed_at_once = std::size_t{512} << 10U;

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
    if (error_number != 0) continue;
    log_line("connected to {}", peer_);
    return;
  }
  fail(error_number == ETIMEDOUT ? ErrorCode::timeout : ErrorCode::connection,
       "cannot connect to {} ({})", peer_, cause(error_number));
}

void Stream::set_seal(std::unique_ptr<Seal> seal) {
  if (!received().empty()) fail(ErrorCode::protocol, "{} sent data ahead of its protection", peer_);
  seal_ = std::move(seal);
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
    // Less than was waited for is still a sign of life.
    if (!try_receive(count) && !await_input() && !try_receive(count)) fail_silent();
  }
  return received().substr(0, count);
}

bool Stream::await_input() {
  constexpr int batch = 512 << 10;
  const int wake_at = expected_ >= filled_ - begin_ + batch ? batch : 1;
  if (std::exchange(wake_at_, wake_at) != wake_at) {
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVLOWAT, &wake_at, sizeof wake_at);
  }
  return wait(false, Clock::now() + timeout_) != 0;
}

std::string_view Stream::take(std::size_t count) {
  const std::string_view bytes = peek(count);
  consume(count);
  return bytes;
}

std::size_t Stream::try_send(std::string_view first, std::string_view second) {
  if (!seal_) return send_raw(first, second);
  if (sealed_plain_ == 0) {
    for (const std::string_view bytes : {first, second}) {
      const std::string_view part = bytes.substr(0, max_sealed_at_once - sealed_plain_);
      seal_->seal(part, sealed_);
      sealed_plain_ += part.size();
    }
  }
  sealed_sent_ += send_raw(std::string_view(sealed_).substr(sealed_sent_), {});
  if (sealed_sent_ < sealed_.size()) return 0;
  sealed_.clear();
  sealed_sent_ = 0;
  return std::exchange(sealed_plain_, 0);
}

std::size_t Stream::send_raw(std::string_view first, std::string_view second) {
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
  make_room(std::max(wanted, filled_ - begin_ + 1));
  const ssize_t count = ::recv(socket_.get(), buffer_.get() + filled_, capacity_ - filled_, 0);
  if (count == 0) fail(ErrorCode::connection, "{} closed the connection", peer_);
  if (count < 0) {
    if (errno != EAGAIN && errno != EINTR) fail_broken(errno);
    return false;
  }
  filled_ += static_cast<std::size_t>(count);
  if (!seal_) {
    end_ = filled_;
    return true;
  }
  char* const sealed = buffer_.get() + end_;
  const auto [consumed, produced] = seal_->open({sealed, filled_ - end_});
  if (produced < consumed)
    std::memmove(sealed + produced, sealed + consumed, filled_ - end_ - consumed);
  end_ += produced;
  filled_ -= consumed - produced;
  return true;
}

int Stream::wait(bool sending, Deadline deadline, const Waker* waker) const {
  return wait_ready(socket_.get(), POLLIN | (sending ? POLLOUT : 0), deadline, waker);
}

void Stream::make_room(std::size_t wanted) {
  const std::string_view kept(buffer_.get() + begin_, filled_ - begin_);
  if (!kept.empty() && begin_ + wanted <= capacity_) return;
  if (const std::size_t needed = std::max(wanted, read_ahead_); capacity_ < needed) {
    capacity_ = std::max(needed, capacity_ + (capacity_ / 2));
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::ranges::copy(kept, larger.get());
    buffer_ = std::move(larger);
  } else {
    std::memmove(buffer_.get(), kept.data(), kept.size());
  }
  end_ -= begin_;
  filled_ -= begin_;
  begin_ = 0;
}

void Stream::fail_silent() const {
  fail(ErrorCode::timeout, "{} did not answer within {:g} s", peer_,
       std::chrono::duration<double>(timeout_).count());
}

void Stream::fail_broken(int error_number) const {
  fail(ErrorCode::connection, "lost the connection to {} ({})", peer_, cause(error_number));
}

}  // namespace howdah::net
