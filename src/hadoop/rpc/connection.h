#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "hadoop/identity.h"
#include "net/stream.h"

namespace howdah::hadoop {

struct RpcConnectionOptions {
  /// The Java name of the protocol.
  std::string protocol;
  Identity identity;
  Duration connect_timeout{20'000};
  /// How long a call may go unanswered.
  Duration call_timeout{120'000};
  std::size_t max_reply_size = std::size_t{128} << 20U;
};

struct RpcReply {
  /// Negative if the reply is about the connection and not about a call.
  std::int32_t call_id = 0;
  Result<std::string> body;
  /// The server closes the connection after this reply.
  bool fatal = false;
};

/// The bytes of Hadoop RPC on one socket: the handshake, then calls out and replies in. It knows
/// nothing of retries. Only the constructor and `wait` block. One thread at a time.
class RpcConnection {
 public:
  /// `options` must outlive the connection.
  RpcConnection(const net::Endpoint& server, const RpcConnectionOptions& options,
                std::string client_id);

  /// Adds a call to what `flush` sends.
  void queue(std::int32_t call_id, int retries, std::string_view method, std::string_view request);
  /// Sends what fits.
  void flush();
  /// Until there is input or room to flush, the deadline passes, or `waker` fires.
  void wait(Deadline deadline, const Waker& waker) const;
  /// The next reply, if all of it has arrived.
  std::optional<RpcReply> receive();

  [[noreturn]] void fail_silent() const { stream_.fail_silent(); }

 private:
  void queue_frame(std::int32_t call_id, int retries,
                   std::initializer_list<std::string_view> messages);
  [[nodiscard]] std::size_t next_frame_size() const;

  const RpcConnectionOptions& options_;
  std::string client_id_;
  net::Stream stream_;
  std::string output_;
};

}  // namespace howdah::hadoop
