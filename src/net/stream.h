#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "net/endpoint.h"
#include "net/seal.h"

namespace howdah::net {

/// A TCP connection with an input buffer. Every byte to and from a Hadoop server passes here.
///
/// Failures are `connection` or `timeout` errors that name the peer. The blocking calls give up
/// after `timeout` without progress, and wake on cancellation. One thread at a time.
class Stream {
 public:
  Stream(const Endpoint& peer, Duration connect_timeout, Duration timeout);

  [[nodiscard]] const std::string& peer() const { return peer_; }
  [[nodiscard]] Duration timeout() const { return timeout_; }
  void set_timeout(Duration timeout) { timeout_ = timeout; }

  /// From now on, bytes pass through `seal` in both directions.
  void set_seal(std::unique_ptr<Seal> seal);

  /// Sends all of `bytes`.
  void send(std::string_view bytes);
  /// Waits until `count` bytes have arrived, and gives them without consuming them.
  std::string_view peek(std::size_t count);
  /// `peek` and `consume`. The bytes stay valid until the next call that receives.
  std::string_view take(std::size_t count);

  // For callers that send and receive at once.

  /// Sends as much of `first`, then `second`, as fits now, and returns how much that was. The
  /// next call must begin with the rest, since some of it may have been sealed already.
  std::size_t try_send(std::string_view first, std::string_view second = {});
  /// Adds what has arrived to `received()`, with room for it to reach `wanted` bytes. False if
  /// nothing had. The end of the stream is an error.
  bool try_receive(std::size_t wanted = 0);
  [[nodiscard]] std::string_view received() const {
    return {buffer_.get() + begin_, end_ - begin_};
  }
  void consume(std::size_t count) { begin_ += count; }
  /// As `wait_ready`, for input and, if `sending`, for room to send.
  [[nodiscard]] int wait(bool sending, Deadline deadline, const Waker* waker = nullptr) const;

  /// Lets one system call bring up to `bytes`, for bulk transfers.
  void read_ahead(std::size_t bytes) { read_ahead_ = bytes; }
  /// Says that `bytes` beyond those consumed are sure to come, so that `peek` can sleep until a
  /// good part of them is there. Each wake-up costs the sender too. It holds until it is said
  /// again.
  void expect(std::uint64_t bytes) { expected_ = bytes; }

  /// Throws the `timeout` error for this peer.
  [[noreturn]] void fail_silent() const;

 private:
  std::size_t send_raw(std::string_view first, std::string_view second);
  /// False if the peer was silent.
  bool await_input();
  void make_room(std::size_t wanted);
  [[noreturn]] void fail_broken(int error_number) const;

  std::string peer_;
  Duration timeout_;
  Descriptor socket_;
  std::size_t read_ahead_ = 4096;
  std::uint64_t expected_ = 0;
  /// The socket's low-water mark.
  int wake_at_ = 1;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  /// Plain bytes lie from `begin_` to `end_`, and those still sealed from there to `filled_`.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t filled_ = 0;

  std::unique_ptr<Seal> seal_;
  /// The wire form of `sealed_plain_` bytes, of which the first `sealed_sent_` have left.
  std::string sealed_;
  std::size_t sealed_plain_ = 0;
  std::size_t sealed_sent_ = 0;
};

}  // namespace howdah::net
