#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/future.h"
#include "hadoop/rpc/connection.h"

namespace howdah::hadoop {

/// What sending a call twice does.
enum class Effect : std::uint8_t {
  /// Nothing more than sending it once.
  repeatable,
  /// The same, but it changes the namespace, so a lost reply leaves its outcome unknown.
  repeatable_change,
  /// It acts twice, unless the server's retry cache recognises its ids.
  at_most_once,
};

struct Method {
  std::string_view name;
  Effect effect = Effect::repeatable;
  /// It goes ahead of queued calls and outside the window.
  bool urgent = false;
  /// It carries the connection's SeenState, which lets an observer answer it.
  bool carries_state = false;
};

struct RpcChannelOptions {
  /// Servers that stand in for one another, in the order to try them.
  std::vector<net::Endpoint> servers;
  RpcConnectionOptions connection;
  /// The most calls in flight.
  std::size_t window = 32;
  Duration idle_timeout{10'000};
  unsigned max_failovers = 15;
  Duration first_failover_pause{500};
  Duration longest_failover_pause{15'000};
  /// How long to keep asking a server that says "try later".
  Duration patience{90'000};
  /// How long servers remember a call; zero if they do not.
  Duration retry_cache_lifetime{600'000};
  /// Further rounds once failover has given up.
  unsigned retries = 0;
  Duration retry_interval{1000};
  /// "Try later" and "try another server" end a call like any other error.
  bool hands_back_refusals = false;
};

/// Calls to one service, many at once on one connection. All RPC retries happen here: a call keeps
/// its client id and call id on every server that it is sent to, so it acts at most once.
///
/// Thread-safe. The first call starts the channel's thread, on which Futures complete.
class RpcChannel {
 public:
  explicit RpcChannel(RpcChannelOptions options);
  /// Calls that are still open end as `cancelled`.
  ~RpcChannel();
  RpcChannel(const RpcChannel&) = delete;
  RpcChannel& operator=(const RpcChannel&) = delete;

  /// Gives the encoded response.
  Future<std::string> call(const Method& method, std::string_view request);

  /// Ends the channel's thread, and waits for that unless it is the caller's own. Calls that are
  /// open, or come later, end as `cancelled`, at the latest with the channel. For the owner alone.
  void stop();

  /// The index of the server that calls go to now.
  [[nodiscard]] std::size_t current_server() const;

 private:
  class Loop;
  std::shared_ptr<Loop> loop_;
  std::once_flag started_;
  std::jthread thread_;
};

}  // namespace howdah::hadoop
