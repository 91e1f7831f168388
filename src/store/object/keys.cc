#include "store/object/keys.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace howdah::object {
namespace {

constexpr std::size_t max_key_bytes = 1024;

std::optional<Object> old_marker_of(Session& session, const std::string& key) {
  if (key.size() + old_marker_suffix.size() > max_key_bytes) return std::nullopt;
  // Rights that end at the key itself, or a name at the server's limit, leave no room for one.
  const auto marker = attempt([&] { return session.head(key + std::string(old_marker_suffix)); });
  if (failed_with(marker, ErrorCode::permission_denied) ||
      failed_with(marker, ErrorCode::invalid_path)) {
    return std::nullopt;
  }
  const std::optional<Object> found = unwrap(marker);
  if (!found || !is_old_marker(*found)) return std::nullopt;
  return Object{.key = key, .is_directory = true};
}

}  // namespace

std::string key_of(const Session& session, const std::string& path) {
  std::string key = path.substr(1);
  if (key.size() > max_key_bytes || !is_utf8(key) || key.contains('\0')) {
    throw session.error(ErrorCode::invalid_path, key,
                        "an object's name must be UTF-8, and at most 1024 bytes long");
  }
  return key;
}

bool is_name(std::string_view part) {
  return !part.empty() && part != "." && part != ".." && !part.contains('\0');
}

bool is_path(std::string_view relative) {
  if (relative.size() > 1 && relative.ends_with('/')) relative.remove_suffix(1);
  return std::ranges::all_of(split(relative, '/'), is_name);
}

Error stray_key(const Session& session, std::string_view key, std::string_view stray) {
  return session.error(
      ErrorCode::invalid_path, key,
      fmt::format("holds the key '{}', which no path can name and which was left alone; rename or "
                  "remove it with the store's own tools",
                  stray));
}

bool is_old_marker(const Object& object) {
  if (object.size > 0 || !object.key.ends_with(old_marker_suffix)) return false;
  std::string_view key = object.key;
  key.remove_suffix(old_marker_suffix.size());
  return is_name(key.substr(key.rfind('/') + 1));
}

Entry entry_of(Object object, std::string name) {
  return {.name = std::move(name),
          .type = object.is_directory ? EntryType::directory : EntryType::file,
          .size = object.is_directory ? 0 : object.size,
          .owner = std::move(object.owner),
          .group = std::move(object.group),
          .permissions = object.permissions,
          .modified = object.modified,
          .version = std::move(object.version)};
}

std::optional<Object> look_up(Session& session, const std::string& key) {
  std::optional<Object> object = key.empty() ? std::nullopt : session.head(key);
  if (object && (object->size > 0 || object->is_directory)) return object;
  if (!key.empty() && session.hierarchy() != nullptr) return object;
  const auto inside = attempt([&] { return session.first_keys(prefix_of(key), 1); });
  if (object && failed_with(inside, ErrorCode::permission_denied)) return object;
  if (!is_empty(unwrap(inside)) || key.empty()) return Object{.key = key, .is_directory = true};
  return object ? object : old_marker_of(session, key);
}

std::optional<Object> look_up_childless(Session& session, const std::string& key) {
  if (key.empty()) return Object{.is_directory = true};
  std::optional<Object> object = session.head(key);
  return object ? object : old_marker_of(session, key);
}

}  // namespace howdah::object
