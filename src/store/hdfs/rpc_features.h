#pragma once

#include "store/hdfs/hdfs_calls.h"
#include "store/hdfs_features.h"

namespace howdah {

/// The part of the HDFS store that only HDFS has.
class RpcFeatures : public HdfsFeatures {
 public:
  explicit RpcFeatures(const HdfsCalls& calls) : calls_(calls) {}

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

 private:
  HdfsCalls calls_;
};

}  // namespace howdah
