#include "base/acl_text.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace howdah {
namespace {

constexpr std::array<std::string_view, 4> kind_names{"user", "group", "mask", "other"};
constexpr std::array<std::string_view, 8> rights_names{"---", "--x", "-w-", "-wx",
                                                       "r--", "r-x", "rw-", "rwx"};

}  // namespace

std::string_view format_rights(unsigned rights) { return rights_names.at(rights & 07U); }

std::string format_acl_entry(const AclEntry& entry, bool with_rights) {
  return fmt::format("{}{}:{}:{}", entry.is_default ? "default:" : "",
                     kind_names.at(std::to_underlying(entry.kind)), entry.name,
                     with_rights ? format_rights(entry.rights) : "");
}

AclEntry parse_acl_entry(std::string_view text, bool with_rights) {
  std::vector<std::string_view> parts = split(text, ':');
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  AclEntry entry{.is_default = !parts.empty() && parts.front() == "default"};
  if (entry.is_default) parts.erase(parts.begin());
  if (parts.empty()) fail(ErrorCode::usage, "Invalid <aclSpec> : {}", text);

  const auto* const kind = std::ranges::find(kind_names, to_lower(parts.front()));
  if (kind == kind_names.end())
    fail(ErrorCode::usage, "Invalid type of acl in <aclSpec> :{}", text);
  entry.kind = static_cast<AclEntry::Kind>(kind - kind_names.begin());
  if (with_rights ? parts.size() != 3 : parts.size() > 2) {
    fail(ErrorCode::usage, "Invalid <aclSpec> : {}", text);
  }
  if (parts.size() > 1) entry.name = parts[1];
  if (!with_rights) return entry;

  const auto* const rights = std::ranges::find(rights_names, parts[2]);
  if (rights == rights_names.end())
    fail(ErrorCode::usage, "Invalid permission in <aclSpec> : {}", text);
  entry.rights = static_cast<std::uint8_t>(rights - rights_names.begin());
  return entry;
}

}  // namespace howdah
