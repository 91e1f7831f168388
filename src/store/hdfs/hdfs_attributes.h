#pragma once

#include "store/attributes.h"
#include "store/checksums.h"
#include "store/hdfs/hdfs_calls.h"

namespace howdah {

/// The part of the HDFS store that is about what a file has besides its content.
class HdfsAttributes : public Attributes, public Checksums {
 public:
  explicit HdfsAttributes(const HdfsCalls& calls) : calls_(calls) {}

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
  std::optional<FileChecksum> checksum(const std::string& path, ChecksumMode mode) override;

 private:
  HdfsCalls calls_;
};

}  // namespace howdah
