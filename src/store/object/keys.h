// How keys stand for files and directories.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/object/session.h"

namespace howdah::object {

/// How the key of an empty directory ends for Hadoop's old s3n and for EMR.
inline constexpr std::string_view old_marker_suffix = "_$folder$";

/// The key of a normal path. Throws `invalid_path` if no store would hold it.
std::string key_of(const Session& session, const std::string& path);

/// What the keys inside the directory `key` start with.
inline std::string prefix_of(const std::string& key) { return key.empty() ? key : key + '/'; }

/// Whether a part of a key, between two '/', can be a part of a path.
bool is_name(std::string_view part);

/// Whether all the parts of `relative` can. It may end in '/', as a marker does.
bool is_path(std::string_view relative);

/// The error about the directory `key` for holding `stray`, which is no path.
Error stray_key(const Session& session, std::string_view key, std::string_view stray);

bool is_old_marker(const Object& object);

Entry entry_of(Object object, std::string name);

/// What is at `key`. A directory that has no object of its own gets one made up. Where a key is
/// also a prefix it is a file, unless it is empty: some tools mark directories so.
std::optional<Object> look_up(Session& session, const std::string& key);

/// As `look_up`, once it is known that no key starts with `prefix_of(key)`.
std::optional<Object> look_up_childless(Session& session, const std::string& key);

}  // namespace howdah::object
