#include "link.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>

#include "rpc_frames.h"

namespace fault_proxy {
namespace {

using Clock = std::chrono::steady_clock;
using Buffer = std::array<char, 256 << 10>;

/// Past this many delayed reads, the server is made to wait.
constexpr std::size_t max_delayed = 1024;
constexpr std::size_t longest_http_method = 7;

/// Empty at the end of the stream, and after an error.
std::string_view receive(int from, Buffer& buffer) {
  const ssize_t size = ::recv(from, buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// A negative `fd` is never readable.
bool is_readable_before(int fd, Clock::time_point deadline) {
  const std::int64_t left = std::chrono::nanoseconds(deadline - Clock::now()).count();
  if (left <= 0) return false;
  const timespec timeout{.tv_sec = left / std::nano::den, .tv_nsec = left % std::nano::den};
  pollfd watched{.fd = fd, .events = POLLIN};
  return ::ppoll(&watched, 1, &timeout, nullptr) > 0;
}

}  // namespace

Link::~Link() {
  ::close(client_);
  ::close(server_);
}

void Link::cut() const {
  ::shutdown(client_, SHUT_RDWR);
  ::shutdown(server_, SHUT_RDWR);
}

void Link::carry_requests() {
  Buffer buffer;
  std::string unparsed;
  std::size_t preamble_left = preamble_size;
  for (auto bytes = receive(client_, buffer); !bytes.empty(); bytes = receive(client_, buffer)) {
    if (dialect_.protocol == Protocol::http) note_http_request(bytes);
    if (dialect_.protocol == Protocol::rpc) {
      const std::size_t skipped = std::min(preamble_left, bytes.size());
      preamble_left -= skipped;
      note_calls(unparsed.append(bytes.substr(skipped)));
    }
    forward(server_, bytes);
  }
  pass_on_end(server_);
}

// Reading goes on while earlier bytes wait, so that delays overlap as they do on a long wire.
void Link::carry_replies() {
  struct Delayed {
    Clock::time_point due;
    std::string bytes;
  };
  Buffer buffer;
  std::deque<Delayed> delayed;
  std::string due;
  for (bool open = true; open || !delayed.empty();) {
    const int source = open && delayed.size() < max_delayed ? server_ : -1;
    if (delayed.empty() || is_readable_before(source, delayed.front().due)) {
      const std::string_view bytes = receive(server_, buffer);
      open = !bytes.empty();
      delayed.push_back({Clock::now() + gate_.delay.load(), std::string(bytes)});
    } else {
      forward_replies(due.append(delayed.front().bytes));
      delayed.pop_front();
    }
  }
  pass_on_end(client_);
}

void Link::forward(int to, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t size = gate_.admit(bytes.size());
    if (::send(to, bytes.data(), size, MSG_NOSIGNAL) != static_cast<ssize_t>(size)) {
      cut();
      return;
    }
    bytes.remove_prefix(size);
  }
}

/// Leaves an unfinished frame in `bytes`.
void Link::forward_replies(std::string& bytes) {
  if (dialect_.protocol == Protocol::http) note_http_reply(bytes);
  rename_host(bytes);
  std::size_t whole = dialect_.protocol == Protocol::rpc ? 0 : bytes.size();
  while (const std::size_t size = whole_frame_size(std::string_view(bytes).substr(whole))) {
    note_reply(std::string_view(bytes).substr(whole, size));
    whole += size;
  }
  forward(client_, std::string_view(bytes).substr(0, whole));
  bytes.erase(0, whole);
}

/// Leaves an unfinished frame in `bytes`.
void Link::note_calls(std::string& bytes) {
  const std::scoped_lock lock(mutex_);
  while (const std::size_t size = whole_frame_size(bytes)) {
    if (const auto call = parse_call(std::string_view(bytes).substr(0, size))) {
      methods_[call->id] = call->method;
    }
    bytes.erase(0, size);
  }
}

void Link::note_reply(std::string_view frame) {
  const Reply reply = parse_reply(frame);
  const std::scoped_lock lock(mutex_);
  const auto call = methods_.extract(reply.id);
  if (call && reply.acted) gate_.note_reply(call.mapped());
}

// No client here pipelines its requests, so each request and each reply begins a read.
void Link::note_http_request(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (http_method_.empty()) {
    const std::size_t end = bytes.substr(0, longest_http_method + 2).find(" /");
    if (end != std::string_view::npos) http_method_ = bytes.substr(0, end);
  }
}

void Link::note_http_reply(std::string_view bytes) {
  if (!bytes.starts_with("HTTP/1.1 ") || bytes.starts_with("HTTP/1.1 100")) return;
  const std::scoped_lock lock(mutex_);
  const std::string method = std::exchange(http_method_, {});
  if (!method.empty() && bytes.starts_with("HTTP/1.1 2")) gate_.note_reply(method);
}

void Link::rename_host(std::string& frames) const {
  if (dialect_.old_host == dialect_.new_host) return;
  for (std::size_t at = 0; (at = frames.find(dialect_.old_host, at)) != std::string::npos; ++at) {
    frames.replace(at, dialect_.old_host.size(), dialect_.new_host);
  }
}

void Link::pass_on_end(int to) {
  gate_.admit(0);  // A silent server does not hang up either.
  ::shutdown(to, SHUT_WR);
}

}  // namespace fault_proxy
