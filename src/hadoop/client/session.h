#pragma once

#include <string>
#include <vector>

#include "base/fork.h"
#include "base/remembered.h"
#include "hadoop/client/lease_keeper.h"
#include "hadoop/client/settings.h"
#include "hadoop/client/suspects.h"
#include "hadoop/client/zones.h"

namespace howdah::hadoop {

/// All that one process holds of one cluster as one user. Making it opens nothing. Thread-safe.
class Session {
 public:
  explicit Session(const Settings& configured);

  const ServerDefaults& server_defaults();
  const std::vector<std::string>& snapshot_roots();

  const Settings& settings;
  NameNode namenode;
  DataNodes datanodes;
  LeaseKeeper leases;
  /// Tried last.
  Suspects read_suspects;
  /// Kept out of new pipelines.
  Suspects write_suspects;
  Zones zones{*this};

 private:
  Remembered<ServerDefaults> defaults_;
  Remembered<std::vector<std::string>> snapshot_roots_;
};

/// A cluster and identity. A child of `fork` gets a Session of its own, with new ids.
class Cluster {
 public:
  explicit Cluster(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  Session& session() { return session_.get(settings_); }

 private:
  const Settings settings_;
  PerProcess<Session> session_;
};

}  // namespace howdah::hadoop
