#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hadoop/conf/configuration.h"
#include "hadoop/datanode/datanodes.h"
#include "hadoop/kms/kms_settings.h"
#include "hadoop/namenode/nameservice.h"
#include "hadoop/namenode/observer_options.h"
#include "hadoop/rpc/channel.h"

namespace howdah::hadoop {

/// When a pipeline that lost a node gets another.
struct ReplacementPolicy {
  enum class When : std::uint8_t { never, by_default, always };
  When when = When::by_default;
  /// Go on with whatever is left if that fails.
  bool best_effort = false;
  /// Go on with this many if the cluster has no node to spare; 0 never does.
  std::size_t min_replicas = 2;
};

struct WriteSettings {
  // What the configuration leaves open, the NameNode's defaults decide.
  std::optional<std::uint32_t> replication;
  std::optional<std::uint64_t> block_size;
  std::optional<std::int32_t> checksum_type;
  std::optional<std::uint32_t> chunk_size;

  /// Of data.
  std::size_t packet_size = 0;
  /// The most unacknowledged packets, at first and at the end of a WriteWindow's widening.
  std::size_t window = 0;
  std::size_t widest_window = 0;
  unsigned block_attempts = 0;
  unsigned max_recoveries = 0;
  ReplacementPolicy replacement;
  /// How long to wait for a DataNode that announced a restart.
  Duration restart_wait{};
  /// How long to wait for DataNodes to report a finished block.
  Duration report_wait{};
  /// How long to wait for another writer's lease to run out.
  Duration lease_wait{};
  Duration lease_renewal{};
};

/// All that the client takes from the configuration, checked once.
struct Settings {
  std::vector<NameNodeAddress> namenodes;
  RpcChannelOptions rpc;
  ObserverOptions observers;
  DataNodeOptions datanodes;
  WriteSettings write;
  KmsSettings kms;
  /// How often to ask for a block's locations again after all its replicas failed.
  unsigned read_rounds = 0;
  Duration read_pause{};
  /// How long a DataNode that failed is avoided.
  Duration suspicion{};
  std::uint16_t umask = 0;
  std::string home;
  /// Counts where the NameNode has no trash of its own.
  bool has_trash = false;
};

/// Where a token serves, its owner becomes the user.
Settings read_settings(const Configuration& configuration, std::string_view authority,
                       const Identity& given);

}  // namespace howdah::hadoop
