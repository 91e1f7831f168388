#pragma once

#include <memory>
#include <optional>
#include <string>

#include "store/object/session.h"
#include "store/store.h"

namespace howdah::object {

/// Nothing shows before the commit, or before an `appendable` file's first sync. Unless it is to
/// `replace`, that gives `already_exists` if the key has been taken meanwhile.
std::unique_ptr<Writer> make_creator(std::shared_ptr<Session> session, std::string key,
                                     const CreateOptions& options);

/// Each sync adds all that was written since the last, in one piece, after whatever the object
/// holds by then. So writers do not keep each other out, and none loses a byte. `current` is what
/// was last seen there.
std::unique_ptr<Writer> make_appender(std::shared_ptr<Session> session, std::string key,
                                      std::optional<Object> current);

/// The version, or else the error: `already_exists` for a condition that did not hold.
std::string created_version(const Session& session, const std::string& key, Written written);

}  // namespace howdah::object
