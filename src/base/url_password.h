#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// `text`, which may be JSON, with "***" for the password of each "scheme://user:password@host".
/// A path so changed still leads to the same file.
std::string hide_url_passwords(std::string_view text);

}  // namespace howdah
