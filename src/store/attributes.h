#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/acl.h"
#include "store/store.h"

namespace howdah {

/// What a Store also is if its entries have times, owners and rights that can be set; see
/// store/facet.h. The rules are Store's. A server that has ACLs or extended attributes switched off
/// gives `unsupported`.
class Attributes {
 public:
  virtual ~Attributes() = default;

  /// What is not given stays as it is.
  virtual Future<void> set_times(const std::string& path, std::optional<Timestamp> modified,
                                 std::optional<Timestamp> accessed) = 0;
  /// So does an empty name.
  virtual Future<void> set_owner(const std::string& path, const std::string& owner,
                                 const std::string& group) = 0;
  /// No umask applies.
  virtual Future<void> set_mode(const std::string& path, std::uint16_t mode) = 0;

  /// The entries that the mode does not hold: none if there is no ACL. See `whole_acl`.
  virtual Future<std::vector<AclEntry>> acl(const std::string& path) = 0;
  /// Replaces the access entries if any are given, and likewise the default entries.
  virtual Future<void> set_acl(const std::string& path, const std::vector<AclEntry>& entries) = 0;
  /// Leaves only what a mode can say.
  virtual Future<void> remove_acl(const std::string& path) = 0;

  /// All that the user may see.
  virtual Future<std::vector<ExtendedAttribute>> extended_attributes(const std::string& path) = 0;
  virtual Future<void> set_extended_attribute(const std::string& path,
                                              const ExtendedAttribute& attribute) = 0;
};

/// `entries`, as `Attributes::acl` gives them, together with those that `mode` holds, in order.
std::vector<AclEntry> whole_acl(std::uint16_t mode, std::vector<AclEntry> entries);

/// `mode`, with only those rights for the group and for others that it gives to both.
std::uint16_t whatever_the_group(std::uint16_t mode);

}  // namespace howdah
