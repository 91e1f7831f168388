// POSIX access control lists and extended attributes, as HDFS and local disks both have them.
#pragma once

#include <cstdint>
#include <string>

namespace howdah {

struct AclEntry {
  /// In the order that they are checked in, which is also HDFS's numbering.
  enum class Kind : std::uint8_t { user, group, mask, other };

  /// What a directory hands down to new entries.
  bool is_default = false;
  Kind kind = Kind::user;
  /// Empty for the owner, the owning group, the mask and others.
  std::string name;
  /// Read 4, write 2, execute 1.
  std::uint8_t rights = 0;

  auto operator<=>(const AclEntry&) const = default;
};

struct ExtendedAttribute {
  /// With its name space, as in "user.origin".
  std::string name;
  std::string value;

  bool operator==(const ExtendedAttribute&) const = default;
};

}  // namespace howdah
