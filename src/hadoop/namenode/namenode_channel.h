#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "hadoop/namenode/observer_options.h"
#include "hadoop/rpc/channel.h"

namespace howdah::hadoop {

/// Calls to a nameservice: reads go to an observer, if one is wanted and there, and all else to the
/// active NameNode. A read sees all of this client's finished changes, and all others' up to the
/// first read. An observer gets one try at a read; retries are the active RpcChannel's alone.
/// Thread-safe.
class NameNodeChannel {
 public:
  NameNodeChannel(RpcChannelOptions options, const ObserverOptions& observers);
  ~NameNodeChannel();
  NameNodeChannel(const NameNodeChannel&) = delete;
  NameNodeChannel& operator=(const NameNodeChannel&) = delete;

  /// Gives the encoded response.
  Future<std::string> call(const Method& method, std::string_view request);

  /// Later reads see all that any client has changed by now.
  void catch_up();
  /// Later reads go to the active NameNode.
  void leave_observers();

  /// The index of the server that changes go to now.
  [[nodiscard]] std::size_t current_server() const { return active_->current_server(); }

 private:
  class ObserverReads;
  std::shared_ptr<RpcChannel> active_;
  /// Null unless observers are wanted.
  std::shared_ptr<ObserverReads> reads_;
};

}  // namespace howdah::hadoop
