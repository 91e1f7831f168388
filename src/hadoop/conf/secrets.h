#pragma once

#include <string_view>

namespace howdah::hadoop {

/// Whether the key has a word, such as "password" or "token", that a secret's key would have.
bool looks_secret(std::string_view key);

/// Whether a setting, as written, may give a secret away: its key looks like a secret's and not
/// like that of a file or a switch, or its value is a URL with a secret. "${env.NAME}" and
/// "${file./PATH}" do not.
bool reveals_secret(std::string_view key, std::string_view value);

}  // namespace howdah::hadoop
