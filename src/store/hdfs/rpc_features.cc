#include "store/hdfs/rpc_features.h"

#include "base/path.h"
#include "store/trash.h"

namespace howdah {

Future<Usage> RpcFeatures::summary(const std::string& path) {
  return calls_.call(path, [&] { return calls_.namenode().summary(path); });
}

Future<std::string> RpcFeatures::create_snapshot(const std::string& path, const std::string& name) {
  return calls_.call(path, [&] { return calls_.namenode().create_snapshot(path, name); });
}

Future<void> RpcFeatures::delete_snapshot(const std::string& path, const std::string& name) {
  return calls_.call(path, [&] { return calls_.namenode().delete_snapshot(path, name); });
}

Future<void> RpcFeatures::rename_snapshot(const std::string& path, const std::string& from,
                                          const std::string& to) {
  return calls_.call(path, [&] { return calls_.namenode().rename_snapshot(path, from, to); });
}

Future<bool> RpcFeatures::set_replication(const std::string& path, std::uint16_t replicas) {
  return calls_.call(path, [&] { return calls_.namenode().set_replication(path, replicas); });
}

Future<bool> RpcFeatures::truncate(const std::string& path, std::uint64_t length) {
  return calls_.call(path, [&] { return calls_.namenode().truncate(path, length); });
}

Future<void> RpcFeatures::concat(const std::string& path, const std::vector<std::string>& parts) {
  return calls_.call(path, [&] { return calls_.namenode().join(path, parts); });
}

Future<void> RpcFeatures::edit_acl(const std::string& path, AclEdit edit,
                                   const std::vector<AclEntry>& entries) {
  return calls_.call(path, [&] { return calls_.namenode().edit_acl(path, edit, entries); });
}

Future<std::string> RpcFeatures::extended_attribute(const std::string& path,
                                                    const std::string& name) {
  return calls_.call(path, [&] { return calls_.namenode().extended_attribute(path, name); });
}

Future<void> RpcFeatures::remove_extended_attribute(const std::string& path,
                                                    const std::string& name) {
  return calls_.call(path, [&] { return calls_.namenode().remove_extended_attribute(path, name); });
}

Future<void> RpcFeatures::check_access(const std::string& path, std::uint8_t rights) {
  return calls_.call(path, [&] { return calls_.namenode().check_access(path, rights); });
}

Future<Usage> RpcFeatures::quota_usage(const std::string& path) {
  return calls_.call(path, [&] { return calls_.namenode().quota_usage(path); })
      .chain([this, path](Result<Usage> usage) {
        // The call is new in Hadoop 2.8.
        return failed_with(usage, ErrorCode::unsupported) ? summary(path)
                                                          : Future<Usage>(std::move(usage));
      });
}

Future<Capacity> RpcFeatures::capacity() {
  return calls_.call("/", [&] { return calls_.namenode().capacity(); });
}

std::vector<std::string> RpcFeatures::further_trashes() {
  hadoop::Session& session = calls_.session();
  std::vector<std::string> roots;
  if (session.server_defaults().trash_in_snapshot_roots) roots = session.snapshot_roots();
  // Only a superuser is told the zones.
  for (std::int64_t after = 0;;) {
    const Result<std::vector<hadoop::Zone>> zones = session.namenode.zones_after(after).result();
    if (!zones || zones->empty() || zones->back().id <= after) break;
    for (const hadoop::Zone& zone : *zones) roots.push_back(zone.root);
    after = zones->back().id;
  }
  for (std::string& root : roots) {
    root = join_path(join_path(root, trash_name),
                     session.settings.datanodes.identity.effective_user());
  }
  return roots;
}

}  // namespace howdah
