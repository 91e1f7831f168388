#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// `text`, which may be JSON, with "***" for the password of each "scheme://user:password@host".
/// A path so changed still leads to the same file.
std::string hide_url_passwords(std::string_view text);

/// The same, and with "***" for each parameter of a URL whose name is that of a secret. This is not
/// for a store's paths, in which '?' is an ordinary character.
std::string hide_url_secrets(std::string_view text);

/// A quick test. If it is false, neither of those changes `text`.
inline bool may_hold_url_secret(std::string_view text) {
  return text.contains('@') ||
         (text.contains('=') && (text.contains('?') || text.contains(';') || text.contains('#')));
}

}  // namespace howdah
