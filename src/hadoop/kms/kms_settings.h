#pragma once

#include <string>

#include "base/cancel.h"
#include "hadoop/identity.h"

namespace howdah::hadoop {

struct KmsSettings {
  // The provider's URI, from the places that come before and after the NameNode. Empty if none.
  std::string handed_uri;
  std::string configured_uri;
  bool ignore_namenode_uri = false;

  /// As it was given: a token for HDFS does not change who speaks to the KMS.
  Identity identity;
  /// Whether a secure client may use a KMS that authenticates nobody.
  bool may_fall_back = false;
  std::string ca_file;
  Duration timeout{};
  /// Attempts after the first; by default as many as there are servers.
  std::optional<unsigned> failovers;
  Duration first_pause{};
  Duration longest_pause{};
};

/// The name of the secret under which a token file keeps a cluster's key provider.
inline std::string key_provider_secret(std::string_view authority) {
  return std::string("dfs-kms-hdfs://").append(authority);
}

}  // namespace howdah::hadoop
