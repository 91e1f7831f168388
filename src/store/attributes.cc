#include "store/attributes.h"

#include <algorithm>

namespace howdah {

std::vector<AclEntry> whole_acl(std::uint16_t mode, std::vector<AclEntry> entries) {
  using enum AclEntry::Kind;
  const auto rights = [&](unsigned shift) {
    return static_cast<std::uint8_t>((mode >> shift) & 07U);
  };
  // With an ACL, the mode's middle digit is the mask.
  const bool has_mask = !std::ranges::all_of(entries, &AclEntry::is_default);
  entries.push_back({.kind = user, .rights = rights(6)});
  entries.push_back({.kind = has_mask ? mask : group, .rights = rights(3)});
  entries.push_back({.kind = other, .rights = rights(0)});
  std::ranges::sort(entries);
  return entries;
}

std::uint16_t whatever_the_group(std::uint16_t mode) {
  const unsigned shared = mode & (mode >> 3U) & 07U;
  return static_cast<std::uint16_t>((mode & ~077U) | (shared << 3U) | shared);
}

}  // namespace howdah
