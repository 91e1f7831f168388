// From the keys under fs.viewfs.mounttable to a store.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "connection/uri.h"
#include "hadoop/conf/configuration.h"
#include "store/store.h"

namespace howdah {

/// The name of the mount table that serves a viewfs URI with this authority, which may be empty.
std::string table_for_viewfs(const hadoop::Configuration& configuration,
                             const std::string& authority);

/// The mount table that fs.hdfs.impl puts behind an hdfs URI with this authority, if any.
std::optional<std::string> table_for_hdfs(const hadoop::Configuration& configuration,
                                          const std::string& authority);

struct ViewRequest {
  std::string table;
  /// How its URLs begin.
  std::string prefix;
  std::string user;
  /// The store that is really at a URI, whatever table is put in front of it. A short form is
  /// completed in place.
  std::function<std::shared_ptr<Store>(Uri&)> store_at;
};

/// Contacts no server. A link that cannot be used fails the paths below it, and no others.
std::shared_ptr<Store> open_mount_table(const hadoop::Configuration& configuration,
                                        const ViewRequest& request);

}  // namespace howdah
