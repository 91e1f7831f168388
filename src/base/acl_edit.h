#pragma once

#include <cstdint>
#include <string_view>

namespace howdah {

/// A change to part of an ACL. The mask follows, unless it is given.
enum class AclEdit : std::uint8_t { merge, remove, remove_defaults };

/// What Hadoop calls it.
constexpr std::string_view acl_edit_name(AclEdit edit) {
  if (edit == AclEdit::remove_defaults) return "removeDefaultAcl";
  return edit == AclEdit::merge ? "modifyAclEntries" : "removeAclEntries";
}

}  // namespace howdah
