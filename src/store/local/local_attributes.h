#pragma once

#include "store/attributes.h"

namespace howdah::local {

/// The local store's half of Attributes. Links are followed.
class LocalAttributes : public Attributes {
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
};

}  // namespace howdah::local
