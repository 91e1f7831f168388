#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "hadoop/client/settings.h"
#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"
#include "store/store.h"

namespace howdah {

struct HdfsStoreOptions {
  /// A nameservice, or a NameNode's host with or without port, as it stands in the URI.
  std::string authority;
  std::shared_ptr<const hadoop::Configuration> configuration;
  hadoop::Identity identity;
  unsigned retries = 0;
  std::chrono::milliseconds retry_interval{1000};
  /// What printed paths start with, such as "prod:". If empty, "hdfs://" and the authority.
  std::string prefix;
};

hadoop::Settings settings_of(const HdfsStoreOptions& options);

/// Checks the settings, and contacts no server.
std::shared_ptr<Store> make_hdfs_store(const HdfsStoreOptions& options);

}  // namespace howdah
