#include "hadoop/client/session.h"

#include <unistd.h>

#include "base/random.h"

namespace howdah::hadoop {

Session::Session(const Settings& configured)
    : settings(configured),
      // Servers take a name that starts with "DFSClient" for a client's and not a DataNode's.
      namenode(settings.rpc, fmt::format("DFSClient_howdah_{}_{}", ::getpid(), random_name()),
               settings.observers),
      datanodes(settings.datanodes, namenode.client_name(),
                [this]() -> std::optional<TransferKey> {
                  if (!server_defaults().encrypt_transfer) return std::nullopt;
                  return namenode.transfer_key().get();
                }),
      leases(namenode, settings.write.lease_renewal, settings.datanodes.timeout),
      read_suspects(settings.suspicion),
      write_suspects(settings.suspicion) {}

const ServerDefaults& Session::server_defaults() {
  return defaults_.get([this] { return namenode.server_defaults(); });
}

const std::vector<std::string>& Session::snapshot_roots() {
  return snapshot_roots_.get([this] { return namenode.snapshot_roots(); });
}

}  // namespace howdah::hadoop
