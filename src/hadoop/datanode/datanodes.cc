#include "hadoop/datanode/datanodes.h"

#include <algorithm>

#include "base/time.h"
#include "datanode.upb.h"
#include "hadoop/rpc/channel.h"
#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/blocks.h"

namespace howdah::hadoop {

Duration DataNodes::timeout_for_chain(std::size_t nodes) const {
  constexpr Duration for_each_node{5000};
  return options_.timeout + for_each_node * static_cast<Duration::rep>(nodes);
}

const std::string& DataNodes::host_of(const Replica& replica) const {
  return options_.use_host_names ? replica.host : replica.ip;
}

std::optional<TransferKey> DataNodes::transfer_key(bool fresh) {
  std::unique_lock lock(mutex_);
  if (!fresh && key_ && key_->expires > current_time()) return key_;
  lock.unlock();
  std::optional<TransferKey> key = new_key_();
  lock.lock();
  return key_ = std::move(key);
}

std::unique_ptr<net::Stream> DataNodes::connect(const Replica& replica, const Token& token,
                                                std::optional<TransferAgreement>* agreed) {
  constexpr std::uint16_t first_unprivileged_port = 1024;
  std::unique_ptr<net::Stream> stream;
  const auto open = [&]() -> net::Stream& {
    stream = std::make_unique<net::Stream>(
        net::Endpoint{.host = host_of(replica), .port = replica.transfer_port}, options_.timeout,
        options_.timeout);
    return *stream;
  };
  std::optional<TransferAgreement> agreement;
  if (const auto key = transfer_key(false)) {
    auto tried = attempt([&] { return authenticate_transfer(open(), *key, options_.offer_aes); });
    // Keys roll over, which is no fault of the node's.
    agreement =
        failed_with(tried, ErrorCode::permission_denied)
            ? authenticate_transfer(open(), transfer_key(true).value_or(*key), options_.offer_aes)
            : unwrap(std::move(tried));
  } else if (token.identifier.empty() || !options_.is_secure ||
             replica.transfer_port < first_unprivileged_port) {
    // Only a cluster without security hands out empty tokens.
    open();
  } else if (options_.transfer_protection.empty()) {
    // This works only with ignore.secure.ports.for.testing.
    open();
    lacks_protection_ = true;
  } else {
    agreement =
        authenticate_transfer(open(), token, options_.transfer_protection, options_.offer_aes);
  }
  if (agreed != nullptr) *agreed = agreement;
  return stream;
}

Error DataNodes::explained(const Error& error) const {
  if (!lacks_protection_ || error.code() != ErrorCode::connection) return error;
  return make_error(error.code(),
                    "{} (a secured DataNode hangs up on a client without "
                    "dfs.data.transfer.protection; use the cluster's hdfs-site.xml)",
                    error.message());
}

std::unique_ptr<net::Stream> DataNodes::reuse(const Replica& replica) {
  const std::scoped_lock lock(mutex_);
  while (!idle_.empty() && idle_.front().expires <= Clock::now()) idle_.pop_front();
  const auto found = std::ranges::find(idle_, replica.uuid, &Idle::uuid);
  if (found == idle_.end()) return nullptr;
  auto stream = std::move(found->stream);
  idle_.erase(found);
  return stream;
}

void DataNodes::release(const Replica& replica, std::unique_ptr<net::Stream> stream) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back({.uuid = replica.uuid,
                   .expires = Clock::now() + options_.idle_lifetime,
                   .stream = std::move(stream)});
  if (idle_.size() > options_.idle_connections) idle_.pop_front();
}

std::optional<std::uint64_t> DataNodes::visible_length(const Replica& replica,
                                                       const LocatedBlock& block) const {
  RpcSecurity security{.accepted = options_.rpc_protection};
  Identity identity{.user = options_.identity.effective_user()};
  if (!block.token.identifier.empty()) {
    security.token = block.token;
    // A secure client wants the DataNode's proof too, and does not fall back.
    identity.kerberos = options_.identity.kerberos;
  }
  RpcChannel channel(
      {.servers = {{.host = host_of(replica), .port = replica.rpc_port}},
       .connection = {.protocol = "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol",
                      .identity = std::move(identity),
                      .security = std::move(security),
                      .connect_timeout = options_.timeout,
                      .call_timeout = options_.timeout},
       .patience = options_.timeout});
  const Arena arena;
  auto* request = wire_VisibleLengthRequest_new(arena);
  fill(wire_VisibleLengthRequest_mutable_block(request, arena), block.block);
  auto reply = channel
                   .call({.name = "getReplicaVisibleLength"},
                         arena.serialize(wire_VisibleLengthRequest_serialize, request))
                   .result();
  if (!reply && is_remote(reply.error(), "ReplicaNotFoundException")) return std::nullopt;
  const std::string bytes = unwrap(std::move(reply));
  const auto length = static_cast<std::int64_t>(
      wire_VisibleLengthReply_length(arena.parse(wire_VisibleLengthReply_parse_ex, bytes)));
  if (length < 0) {
    fail(ErrorCode::unavailable, "the replica on {} is waiting to be recovered", host_of(replica));
  }
  return length;
}

}  // namespace howdah::hadoop
