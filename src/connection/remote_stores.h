#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "connection/cluster_settings.h"
#include "connection/uri.h"
#include "store/sole_servers.h"
#include "store/store.h"

namespace howdah {

/// The remote stores that one Hadoop configuration and its login lead to, each made on first use.
/// For one thread at a time.
class RemoteStores {
 public:
  /// Reads the site files. `connection` is empty unless the options are a saved connection's.
  RemoteStores(const ClientOptions& options, SoleServers sole_servers, std::string connection = {});

  /// fs.defaultFS, with the scheme "file" or a remote one; none if it is not set.
  const std::optional<Uri>& default_fs();

  /// A path of the default file system, which is remote.
  Location locate_bare(const std::string& path);
  /// `uri` has a remote scheme.
  Location locate(Uri uri);

 private:
  [[nodiscard]] Ambient ambient() const;
  [[nodiscard]] std::string_view default_fs_source() const;
  /// One login serves every store of the configuration.
  const hadoop::Identity& identity();
  /// Fills in the authority that a short form leaves out.
  void complete(Uri& uri);
  /// The store at a complete URI's authority. An empty `prefix` is that scheme and authority.
  std::shared_ptr<Store> store(const Uri& uri, const std::string& prefix);
  std::shared_ptr<Store> view(const std::string& table, const std::string& prefix);

  ClientOptions options_;
  SoleServers sole_servers_;
  std::string connection_;
  std::shared_ptr<const hadoop::Configuration> configuration_;
  std::optional<Uri> default_fs_;
  std::optional<hadoop::Identity> identity_;
  std::map<std::string, std::shared_ptr<Store>> stores_;
  std::map<std::string, std::shared_ptr<Store>> views_;
};

}  // namespace howdah
