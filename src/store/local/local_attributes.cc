// Linux keeps an ACL in an extended attribute: a version, then a posix_acl_xattr_entry for each
// entry, ordered by tag and id.

#include "store/local/local_attributes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
// These come after the C library's own.
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/accounts.h"
#include "base/text.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

using Kind = AclEntry::Kind;
constexpr std::size_t max_value_size = std::size_t{64} << 10;

const char* acl_attribute(bool is_default) {
  return is_default ? "system.posix_acl_default" : "system.posix_acl_access";
}

void check(long status, const std::string& path) {
  if (status >= 0) return;
  if (errno == ENOTSUP)
    fail(ErrorCode::unsupported, "{}: its file system cannot keep that attribute", url(path));
  throw lookup_error(errno, path);
}

id_t id_of(const std::string& name, Kind kind, const std::string& path) {
  if (name.empty()) return static_cast<id_t>(-1);
  const std::optional<id_t> id = kind == Kind::user ? user_number(name) : group_number(name);
  if (!id) {
    fail(ErrorCode::unsupported, "{}: this machine has no {} {}", url(path),
         kind == Kind::user ? "user" : "group", name);
  }
  return *id;
}

std::optional<std::string> read_attribute(const std::string& path, const char* name) {
  std::string value(max_value_size, '\0');
  const ssize_t size = ::getxattr(system_path(path), name, value.data(), value.size());
  if (size < 0 && (errno == ENODATA || errno == ENOTSUP)) return std::nullopt;
  check(size, path);
  return value.substr(0, size);
}

AclEntry decode(const posix_acl_xattr_entry& raw, bool is_default) {
  AclEntry entry{.is_default = is_default, .rights = static_cast<std::uint8_t>(raw.e_perm)};
  if (raw.e_tag == ACL_GROUP || raw.e_tag == ACL_GROUP_OBJ) entry.kind = Kind::group;
  if (raw.e_tag == ACL_MASK) entry.kind = Kind::mask;
  if (raw.e_tag == ACL_OTHER) entry.kind = Kind::other;
  if (raw.e_tag == ACL_USER || raw.e_tag == ACL_GROUP) {
    entry.name = (raw.e_tag == ACL_USER ? user_name(raw.e_id) : group_name(raw.e_id))
                     .value_or(std::to_string(raw.e_id));
  }
  return entry;
}

posix_acl_xattr_entry encode(const AclEntry& entry, const std::string& path) {
  std::uint16_t tag = entry.kind == Kind::mask ? ACL_MASK : ACL_OTHER;
  if (entry.kind == Kind::user) tag = entry.name.empty() ? ACL_USER_OBJ : ACL_USER;
  if (entry.kind == Kind::group) tag = entry.name.empty() ? ACL_GROUP_OBJ : ACL_GROUP;
  return {.e_tag = tag, .e_perm = entry.rights, .e_id = id_of(entry.name, entry.kind, path)};
}

std::vector<AclEntry> read_acl(const std::string& path) {
  std::vector<AclEntry> entries;
  for (const bool is_default : {false, true}) {
    const std::string bytes = read_attribute(path, acl_attribute(is_default)).value_or("");
    posix_acl_xattr_entry raw{};
    for (std::size_t at = sizeof(posix_acl_xattr_header); at + sizeof raw <= bytes.size();
         at += sizeof raw) {
      std::memcpy(&raw, &bytes[at], sizeof raw);
      const bool is_in_mode =
          raw.e_tag == ACL_USER_OBJ || raw.e_tag == ACL_MASK || raw.e_tag == ACL_OTHER;
      if (is_default || !is_in_mode) entries.push_back(decode(raw, is_default));
    }
  }
  return entries;
}

void write_acl(const std::string& path, const std::vector<AclEntry>& entries, bool is_default) {
  std::vector<posix_acl_xattr_entry> raw;
  for (const AclEntry& entry : entries) {
    if (entry.is_default == is_default) raw.push_back(encode(entry, path));
  }
  if (raw.empty()) return;
  std::ranges::sort(raw, {}, [](const auto& entry) { return std::pair(entry.e_tag, entry.e_id); });
  const posix_acl_xattr_header header{.a_version = POSIX_ACL_XATTR_VERSION};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  bytes.append(reinterpret_cast<const char*>(raw.data()), raw.size() * sizeof raw.front());
  check(::setxattr(system_path(path), acl_attribute(is_default), bytes.data(), bytes.size(), 0),
        path);
}

timespec time_or_omit(std::optional<Timestamp> time) {
  if (!time) return {.tv_sec = 0, .tv_nsec = UTIME_OMIT};
  const auto seconds = std::chrono::floor<std::chrono::seconds>(*time);
  return {.tv_sec = seconds.time_since_epoch().count(),
          .tv_nsec = std::chrono::nanoseconds(*time - seconds).count()};
}

}  // namespace

Future<void> LocalAttributes::set_times(const std::string& path, std::optional<Timestamp> modified,
                                        std::optional<Timestamp> accessed) {
  const std::array times{time_or_omit(accessed), time_or_omit(modified)};
  return run_now([&] { check(::utimensat(AT_FDCWD, system_path(path), times.data(), 0), path); });
}

Future<void> LocalAttributes::set_owner(const std::string& path, const std::string& owner,
                                        const std::string& group) {
  return run_now([&] {
    check(
        ::chown(system_path(path), id_of(owner, Kind::user, path), id_of(group, Kind::group, path)),
        path);
  });
}

Future<void> LocalAttributes::set_mode(const std::string& path, std::uint16_t mode) {
  return run_now([&] { check(::chmod(system_path(path), mode), path); });
}

Future<std::vector<AclEntry>> LocalAttributes::acl(const std::string& path) {
  return run_now([&] { return read_acl(path); });
}

Future<void> LocalAttributes::set_acl(const std::string& path,
                                      const std::vector<AclEntry>& entries) {
  return run_now([&] {
    for (const bool is_default : {false, true}) write_acl(path, entries, is_default);
  });
}

Future<void> LocalAttributes::remove_acl(const std::string& path) {
  return run_now([&] {
    for (const bool is_default : {false, true}) {
      const int status = ::removexattr(system_path(path), acl_attribute(is_default));
      if (errno != ENODATA) check(status, path);
    }
  });
}

Future<std::vector<ExtendedAttribute>> LocalAttributes::extended_attributes(
    const std::string& path) {
  return run_now([&] {
    std::string names(max_value_size, '\0');
    const ssize_t size = ::listxattr(system_path(path), names.data(), names.size());
    check(size, path);
    std::vector<ExtendedAttribute> attributes;
    for (const std::string_view name : split(std::string_view(names).substr(0, size), '\0')) {
      if (name.empty() || name.starts_with("system.")) continue;
      if (auto value = read_attribute(path, std::string(name).c_str())) {
        attributes.push_back({.name = std::string(name), .value = *std::move(value)});
      }
    }
    return attributes;
  });
}

Future<void> LocalAttributes::set_extended_attribute(const std::string& path,
                                                     const ExtendedAttribute& attribute) {
  return run_now([&] {
    check(::setxattr(system_path(path), system_path(attribute.name), attribute.value.data(),
                     attribute.value.size(), 0),
          path);
  });
}

}  // namespace howdah::local
