// This machine's users and groups. A look-up may ask a directory server, so answers are cached.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace howdah {

/// The user's name; none if the number has no account, as in many containers.
const std::optional<std::string>& user_name(uid_t user);

/// The group's name; none if the number has no entry.
const std::optional<std::string>& group_name(gid_t group);

/// The reverse. A name that no account has may be the number itself.
std::optional<id_t> user_number(const std::string& name);
std::optional<id_t> group_number(const std::string& name);

}  // namespace howdah
