#include "cli/secrets.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/url_password.h"
#include "hadoop/conf/secrets.h"

namespace howdah::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// A setting's key, or the name of a URL's parameter.
bool sounds_secret(std::string_view key) {
  if (key.contains('/') || key.starts_with("--")) return false;
  const std::string lower = to_lower(key);
  return hadoop::looks_secret(key) || lower.contains("sig") || lower.contains("delegation");
}

}  // namespace

Secrets::Secrets(std::span<const std::string> arguments) {
  for (std::string_view argument : arguments) {
    find_password(argument);
    if (argument.starts_with("-D")) argument.remove_prefix(2);
    find_setting(argument);
    for (auto at = argument.find_first_of("?&;"); at != npos; at = argument.find_first_of("?&;")) {
      argument.remove_prefix(at + 1);
      // In an ODBC string, a value in braces may hold either.
      const std::size_t end = argument.find_first_of("&;");
      const bool is_braced = argument.substr(0, end).contains("={");
      find_setting(argument.substr(0, is_braced ? npos : end));
    }
  }
}

std::string Secrets::hide(std::string_view text) const {
  std::string hidden(text);
  for (const auto& [shown, masked] : replacements_) {
    for (auto at = hidden.find(shown); at != npos; at = hidden.find(shown, at + masked.size())) {
      hidden.replace(at, shown.size(), masked);
    }
  }
  return hide_url_secrets(hidden);
}

Error Secrets::hide(const Error& error) const {
  return {error.code(), hide(error.message()), error.remote_type(), hide(error.trace())};
}

void Secrets::add(std::string_view before, std::string_view secret, std::string_view after) {
  if (secret.empty()) return;
  replacements_.emplace_back(fmt::format("{}{}{}", before, secret, after),
                             fmt::format("{}***{}", before, after));
}

/// In "scheme://user:password@host". A password may hold '/', but then it does not look like the
/// port in "scheme://host:8020/a@b".
void Secrets::find_password(std::string_view argument) {
  const std::size_t scheme_end = argument.find("://");
  if (scheme_end == npos) return;
  const std::string_view rest = argument.substr(scheme_end + 3);
  const std::size_t colon = rest.find_first_of(":/[");
  const std::size_t at = rest.rfind('@');
  if (colon == npos || at == npos || rest[colon] != ':' || at < colon) return;
  const std::string_view password = rest.substr(colon + 1, at - colon - 1);
  const std::size_t digits = password.find_first_not_of("0123456789");
  if (digits == npos || digits == 0 || password[digits] != '/') add(":", password, "@");
}

void Secrets::find_setting(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == npos || !sounds_secret(setting.substr(0, equals))) return;
  add(setting.substr(0, equals + 1), setting.substr(equals + 1), "");
}

}  // namespace howdah::cli
