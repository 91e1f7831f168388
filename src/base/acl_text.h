// ACL entries as Hadoop writes them: "[default:]user:ana:rw-".
#pragma once

#include <string>
#include <string_view>

#include "base/acl.h"

namespace howdah {

/// Such as "r-x", for the lowest three bits.
std::string_view format_rights(unsigned rights);

std::string format_acl_entry(const AclEntry& entry, bool with_rights = true);

/// Throws `usage`.
AclEntry parse_acl_entry(std::string_view text, bool with_rights = true);

}  // namespace howdah
