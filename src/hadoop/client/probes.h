// Questions to one server at a time, with no failover and no retry, that change nothing. They have
// the ordinary time limits; cancel the thread to end one sooner.
#pragma once

#include <cstdint>
#include <optional>

#include "hadoop/datanode/datanodes.h"
#include "hadoop/rpc/connection.h"

namespace howdah::hadoop {

struct NameNodeHealth {
  /// The values are those on the wire.
  enum class State : std::uint8_t { starting, active, standby, observer };
  State state = State::starting;
  /// None if it would not say.
  std::optional<bool> in_safe_mode;
  /// None if it turned the client away as a standby before they agreed.
  std::optional<Agreement> agreement;
};

NameNodeHealth probe_namenode(const net::Endpoint& server, const RpcConnectionOptions& options);

/// Runs the handshake with the node of `block.replicas[replica]`, and asks it for one byte.
std::optional<TransferAgreement> probe_datanode(DataNodes& datanodes, LocatedBlock block,
                                                std::size_t replica);

}  // namespace howdah::hadoop
