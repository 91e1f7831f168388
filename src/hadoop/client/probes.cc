#include "hadoop/client/probes.h"

#include "base/random.h"
#include "hadoop/datanode/replica_reader.h"
#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/arena.h"
#include "namenode.upb.h"

namespace howdah::hadoop {
namespace {

using State = NameNodeHealth::State;

/// One connection, with one call at a time.
class Interview {
 public:
  Interview(const net::Endpoint& server, const RpcConnectionOptions& options)
      : connection_(server, options, random_bytes(16)), timeout_(options.call_timeout) {}

  [[nodiscard]] const Agreement& agreement() const { return connection_.agreement(); }

  Result<bool> in_safe_mode(bool only_if_active) {
    // The call's other actions enter and leave safe mode.
    constexpr std::int32_t just_ask = 3;
    const Arena arena;
    auto* request = wire_SafeModeRequest_new(arena);
    wire_SafeModeRequest_set_action(request, just_ask);
    wire_SafeModeRequest_set_only_if_active(request, only_if_active);
    return call("setSafeMode", arena.serialize(wire_SafeModeRequest_serialize, request))
        .transform([&](const std::string& reply) {
          return wire_YesNoReply_yes(arena.parse(wire_YesNoReply_parse_ex, reply));
        });
  }

  State state() {
    if (const auto reply = call("getHAServiceState", {})) {
      const Arena arena;
      const auto state = wire_StateReply_state(arena.parse(wire_StateReply_parse_ex, *reply));
      const bool known = state >= 0 && state <= std::to_underlying(State::observer);
      return known ? static_cast<State>(state) : State::starting;
    }
    // Old servers and routers lack that call, so see whether a read is turned away.
    const Result<bool> read = in_safe_mode(true);
    const Remedy remedy = read ? Remedy::none : remedy_for(read.error());
    if (remedy == Remedy::try_later) return State::starting;
    return remedy == Remedy::try_another_server ? State::standby : State::active;
  }

 private:
  /// Throws what ends the connection, and gives what fails only the call.
  Result<std::string> call(std::string_view method, std::string_view request) {
    connection_.queue(next_id_++, 0, method, request);
    for (const Deadline deadline = Clock::now() + timeout_; Clock::now() < deadline;) {
      connection_.flush();
      connection_.wait(deadline, never_);
      if (auto reply = connection_.receive()) {
        if (reply->fatal) throw std::move(reply->body).error();
        return std::move(reply->body);
      }
    }
    connection_.fail_silent();
  }

  RpcConnection connection_;
  Duration timeout_;
  Waker never_;
  std::int32_t next_id_ = 0;
};

}  // namespace

NameNodeHealth probe_namenode(const net::Endpoint& server, const RpcConnectionOptions& options) {
  try {
    Interview interview(server, options);
    NameNodeHealth health{.state = interview.state(), .agreement = interview.agreement()};
    if (const auto answer = interview.in_safe_mode(false)) health.in_safe_mode = *answer;
    return health;
  } catch (const Error& error) {
    // A standby cannot check a token.
    if (remedy_for(error) == Remedy::none) throw;
    return {.state = remedy_for(error) == Remedy::try_later ? State::starting : State::standby};
  }
}

std::optional<TransferAgreement> probe_datanode(DataNodes& datanodes, LocatedBlock block,
                                                std::size_t replica) {
  if (!block.indices.empty()) {
    block.block.id += block.indices.at(replica);
    block.token = block.tokens.at(replica);
  }
  std::optional<TransferAgreement> agreed;
  const Replica& node = block.replicas.at(replica);
  datanodes.release(node, datanodes.connect(node, block.token, &agreed));
  ReplicaReader reader(datanodes, block, node, 0, 1);
  reader.next();
  reader.finish();
  return agreed;
}

}  // namespace howdah::hadoop
