#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"
#include "store/sole_servers.h"

namespace howdah {

/// What a store is made from: see connection/schemes.h. Making one contacts no server.
struct StoreRequest {
  /// In lower case.
  std::string scheme;
  /// Never empty, and never with a password.
  std::string authority;
  std::shared_ptr<const hadoop::Configuration> configuration;
  /// Logs in, which may fail, so only stores with Hadoop's users call it. Only while being made.
  std::function<const hadoop::Identity&()> identity;
  unsigned retries = 0;
  std::chrono::milliseconds retry_interval{1000};
  /// What printed paths start with, such as "s3a://bucket" or "prod:".
  std::string prefix;
  /// False for a saved connection, which takes no endpoint or key from a vendor's variables.
  bool use_environment = true;
  SoleServers sole_servers;
};

}  // namespace howdah
