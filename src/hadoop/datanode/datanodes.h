#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "hadoop/block.h"
#include "hadoop/datanode/transfer_sasl.h"
#include "hadoop/identity.h"
#include "howdah/error.h"
#include "net/stream.h"

namespace howdah::hadoop {

struct DataNodeOptions {
  /// Connect by host name and not by address, as NAT and containers need.
  bool use_host_names = false;
  /// How long a DataNode may be silent.
  Duration timeout{60'000};
  std::size_t idle_connections = 16;
  /// Less than the time for which a DataNode keeps its end open.
  Duration idle_lifetime{3000};
  Identity identity;
  /// Whether the client has Kerberos or a token.
  bool is_secure = false;
  /// dfs.data.transfer.protection; empty where DataNodes prove themselves by a privileged port.
  std::vector<Protection> transfer_protection;
  std::vector<Protection> rpc_protection;
  bool offer_aes = true;
  /// For saving what is left of a damaged file.
  bool ignores_checksums = false;
};

/// The way to every DataNode of one cluster: new connections, and idle ones to reuse. Thread-safe.
class DataNodes {
 public:
  /// Gets a new key from the NameNode; none if the cluster does not encrypt every transfer.
  using KeySource = std::function<std::optional<TransferKey>()>;

  DataNodes(DataNodeOptions options, std::string client_name, KeySource new_key)
      : options_(std::move(options)),
        client_name_(std::move(client_name)),
        new_key_(std::move(new_key)) {}

  [[nodiscard]] const std::string& client_name() const { return client_name_; }
  [[nodiscard]] Duration timeout() const { return options_.timeout; }
  [[nodiscard]] bool ignores_checksums() const { return options_.ignores_checksums; }
  /// For the head of a chain of nodes. It grows with the chain, so that the node before a silent
  /// one gives up first and names it.
  [[nodiscard]] Duration timeout_for_chain(std::size_t nodes) const;

  /// With the handshake that the cluster wants, if any; `agreed` is then told its result.
  [[nodiscard]] std::unique_ptr<net::Stream> connect(
      const Replica& replica, const Token& token,
      std::optional<TransferAgreement>* agreed = nullptr);
  /// The failure of a new connection's first request, with its likely cause if that is known.
  [[nodiscard]] Error explained(const Error& error) const;
  /// An idle connection, or null. The DataNode may have closed it since.
  std::unique_ptr<net::Stream> reuse(const Replica& replica);
  /// Keeps a connection whose last operation is complete.
  void release(const Replica& replica, std::unique_ptr<net::Stream> stream);

  /// How much of a block that is being written can be read; none if the node has no replica yet.
  [[nodiscard]] std::optional<std::uint64_t> visible_length(const Replica& replica,
                                                            const LocatedBlock& block) const;

 private:
  struct Idle {
    std::string uuid;
    Deadline expires;
    std::unique_ptr<net::Stream> stream;
  };

  [[nodiscard]] const std::string& host_of(const Replica& replica) const;
  std::optional<TransferKey> transfer_key(bool fresh);

  const DataNodeOptions options_;
  const std::string client_name_;
  const KeySource new_key_;
  std::atomic<bool> lacks_protection_ = false;
  std::mutex mutex_;
  std::optional<TransferKey> key_;
  /// Oldest first.
  std::deque<Idle> idle_;
};

}  // namespace howdah::hadoop
