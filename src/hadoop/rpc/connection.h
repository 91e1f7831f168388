#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hadoop/rpc/frames.h"
#include "hadoop/rpc/handshake.h"

namespace howdah::hadoop {

struct RpcConnectionOptions {
  /// The Java name of the protocol.
  std::string protocol;
  Identity identity;
  RpcSecurity security;
  Duration connect_timeout{20'000};
  /// How long a call may go unanswered.
  Duration call_timeout{120'000};
  std::size_t max_reply_size = std::size_t{128} << 20U;
  /// If set, it takes in what every reply tells.
  std::shared_ptr<SeenState> state;
};

/// The bytes of Hadoop RPC on one socket: the handshake, then calls out and replies in. It knows
/// nothing of retries. Only the constructor and `wait` block. One thread at a time.
class RpcConnection {
 public:
  /// `options` must outlive the connection.
  RpcConnection(const net::Endpoint& server, const RpcConnectionOptions& options,
                std::string client_id);

  [[nodiscard]] const Agreement& agreement() const { return agreement_; }

  /// Adds a call to what `flush` sends.
  void queue(std::int32_t call_id, int retries, std::string_view method, std::string_view request,
             bool with_state = false);
  /// Sends what fits.
  void flush();
  /// Until there is input or room to flush, the deadline passes, or `waker` fires.
  void wait(Deadline deadline, const Waker& waker) const;
  /// The next reply, if all of it has arrived.
  std::optional<RpcReply> receive();

  [[noreturn]] void fail_silent() const { stream_.fail_silent(); }

 private:
  void queue_greeting();

  const RpcConnectionOptions& options_;
  std::string client_id_;
  net::Stream stream_;
  Agreement agreement_;
  std::string output_;
};

}  // namespace howdah::hadoop
