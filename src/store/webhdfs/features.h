#pragma once

#include <functional>

#include "store/attributes.h"
#include "store/hdfs_features.h"
#include "store/served_checksums.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// The part of the WebHDFS store that is about more than names and content.
class Features : public Attributes, public HdfsFeatures, public ServedChecksums {
 public:
  Future<void> set_times(const std::string& path, std::optional<Timestamp> modified,
                         std::optional<Timestamp> accessed) override;
  Future<void> set_owner(const std::string& path, const std::string& owner,
                         const std::string& group) override;
  Future<void> set_mode(const std::string& path, std::uint16_t mode) override;
  Future<std::vector<AclEntry>> acl(const std::string& path) override;
  Future<void> set_acl(const std::string& path, const std::vector<AclEntry>& entries) override;
  Future<void> remove_acl(const std::string& path) override;
  Future<std::vector<ExtendedAttribute>> extended_attributes(const std::string& path) override;
  Future<void> set_extended_attribute(const std::string& path,
                                      const ExtendedAttribute& attribute) override;

  Future<Usage> summary(const std::string& path) override;
  Future<Usage> quota_usage(const std::string& path) override;
  Future<Capacity> capacity() override;
  Future<std::string> create_snapshot(const std::string& path, const std::string& name) override;
  Future<void> delete_snapshot(const std::string& path, const std::string& name) override;
  Future<void> rename_snapshot(const std::string& path, const std::string& from,
                               const std::string& to) override;
  Future<bool> set_replication(const std::string& path, std::uint16_t replicas) override;
  Future<bool> truncate(const std::string& path, std::uint64_t length) override;
  Future<void> concat(const std::string& path, const std::vector<std::string>& parts) override;
  Future<void> edit_acl(const std::string& path, AclEdit edit,
                        const std::vector<AclEntry>& entries) override;
  Future<std::string> extended_attribute(const std::string& path, const std::string& name) override;
  Future<void> remove_extended_attribute(const std::string& path, const std::string& name) override;
  Future<void> check_access(const std::string& path, std::uint8_t rights) override;
  std::vector<std::string> further_trashes() override;

  FileChecksum served_checksum(const std::string& path) override;

 private:
  /// Starts `work` about `path`, under Store's rules.
  virtual Future<Json> ask(const std::string& path, std::function<Json(Service&)> work) = 0;

  Future<Json> send(Call call);
  Future<void> change(Call call);
};

}  // namespace howdah::webhdfs
