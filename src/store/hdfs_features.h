#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/acl.h"
#include "base/acl_edit.h"
#include "base/future.h"
#include "base/usage.h"

namespace howdah {

/// What a Store also is if a NameNode stands behind it; see store/facet.h. The rules are Store's.
class HdfsFeatures {
 public:
  virtual ~HdfsFeatures() = default;

  virtual Future<Usage> summary(const std::string& path) = 0;
  /// Only the quotas, which the server knows without counting.
  virtual Future<Usage> quota_usage(const std::string& path) = 0;
  virtual Future<Capacity> capacity() = 0;

  /// Gives the snapshot's path. Without a name, the server chooses one.
  virtual Future<std::string> create_snapshot(const std::string& path, const std::string& name) = 0;
  virtual Future<void> delete_snapshot(const std::string& path, const std::string& name) = 0;
  virtual Future<void> rename_snapshot(const std::string& path, const std::string& from,
                                       const std::string& to) = 0;

  /// False for what has no replicas: a directory, or an erasure-coded file.
  virtual Future<bool> set_replication(const std::string& path, std::uint16_t replicas) = 0;
  /// False if the cut is inside a block, and so takes effect a little later.
  virtual Future<bool> truncate(const std::string& path, std::uint64_t length) = 0;
  /// Moves the blocks of `parts` to the end of `path`, and removes them.
  virtual Future<void> concat(const std::string& path, const std::vector<std::string>& parts) = 0;

  virtual Future<void> edit_acl(const std::string& path, AclEdit edit,
                                const std::vector<AclEntry>& entries) = 0;
  virtual Future<std::string> extended_attribute(const std::string& path,
                                                 const std::string& name) = 0;
  virtual Future<void> remove_extended_attribute(const std::string& path,
                                                 const std::string& name) = 0;
  /// `permission_denied` unless the user has `rights`: read 4, write 2, execute 1.
  virtual Future<void> check_access(const std::string& path, std::uint8_t rights) = 0;

  /// Blocks. Where the user may have a trash besides the one at home, as far as the server tells.
  virtual std::vector<std::string> further_trashes() = 0;
};

}  // namespace howdah
