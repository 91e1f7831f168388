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

}  // namespace howdah
