#include "ops/copy/preserve.h"

#include <sys/stat.h>

#include <algorithm>

#include "store/attributes.h"
#include "store/facet.h"

namespace howdah {
namespace {

/// The others are the system's, such as keys and security labels.
bool is_portable(const ExtendedAttribute& attribute) {
  return attribute.name.starts_with("user.") || attribute.name.starts_with("trusted.");
}

/// A server that has the feature switched off has nothing to give.
template <class Item>
std::vector<Item> if_any(Future<std::vector<Item>> call) {
  Result<std::vector<Item>> items = call.result();
  return failed_with(items, ErrorCode::unsupported) ? std::vector<Item>()
                                                    : unwrap(std::move(items));
}

void copy_extended(const Facet<Attributes>& from, const Facet<Attributes>& to) {
  std::vector<ExtendedAttribute> wanted = if_any(from->extended_attributes(from.path));
  std::erase_if(wanted, std::not_fn(is_portable));
  if (wanted.empty()) return;
  const std::vector<ExtendedAttribute> there = to->extended_attributes(to.path).get();
  for (const ExtendedAttribute& attribute : wanted) {
    if (!std::ranges::contains(there, attribute))
      to->set_extended_attribute(to.path, attribute).get();
  }
}

void set_owner(const Facet<Attributes>& to, const std::string& owner, const std::string& group) {
  if (owner.empty() && group.empty()) return;
  const Result<void> set = to->set_owner(to.path, owner, group).result();
  if (set) return;
  if (!failed_with(set, ErrorCode::permission_denied) && !failed_with(set, ErrorCode::unsupported))
    unwrap(set);
  fail(set.error().code(), "{}; copy as a superuser, or add --no-preserve {}",
       set.error().message(), owner.empty() ? "group" : "owner");
}

}  // namespace

void preserve_attributes(const Location& source, const Entry& entry, const Location& copy,
                         const std::vector<Attribute>& attributes) {
  const auto keeps = [&](Attribute attribute) {
    return std::ranges::contains(attributes, attribute);
  };
  const auto from = find_facet<Attributes>(source);
  const auto facet = find_facet<Attributes>(copy);
  if (!facet)
    fail(ErrorCode::unsupported, "{}: its store keeps no times, owners or modes", copy.url());
  const Facet<Attributes>& to = *facet;
  const Entry there = copy.store->stat(copy.path).get();

  // In this order, no step takes away the right to make a later one.
  if (from && keeps(Attribute::extended)) copy_extended(*from, to);
  const bool new_owner = keeps(Attribute::owner) && there.owner != entry.owner;
  const bool new_group = keeps(Attribute::group) && there.group != entry.group;
  set_owner(to, new_owner ? entry.owner : "", new_group ? entry.group : "");
  const bool same_owner = keeps(Attribute::owner) || there.owner == entry.owner;
  const bool same_group = keeps(Attribute::group) || there.group == entry.group;

  const std::vector<AclEntry> acl =
      from ? if_any((*from)->acl(from->path)) : std::vector<AclEntry>();
  bool new_acl = false;
  if (from && keeps(Attribute::acl)) {
    const std::vector<AclEntry> its = if_any(to->acl(to.path));
    new_acl = its != acl;
    if (new_acl && !its.empty()) to->remove_acl(to.path).get();
  }
  std::uint16_t mode =
      (keeps(Attribute::mode) && entry.permissions ? entry : there).permissions.value_or(0);
  if (!same_owner || !same_group) mode &= ~(S_ISUID | S_ISGID);
  // With an ACL the group's digit is a mask, which must not become the group's own rights.
  const bool loses_acl = !keeps(Attribute::acl) && !std::ranges::all_of(acl, &AclEntry::is_default);
  if (!same_group || loses_acl) mode = whatever_the_group(mode);
  if (new_acl && !acl.empty()) to->set_acl(to.path, whole_acl(mode, acl)).get();
  if (mode != there.permissions || new_acl || new_owner || new_group)
    to->set_mode(to.path, mode).get();

  if (keeps(Attribute::times) && entry.modified && entry.modified != there.modified) {
    // HDFS keeps no access time for directories.
    const bool has_access_time = entry.type == EntryType::file && entry.accessed > Timestamp();
    to->set_times(to.path, entry.modified, has_access_time ? entry.accessed : std::nullopt).get();
  }
}

}  // namespace howdah
