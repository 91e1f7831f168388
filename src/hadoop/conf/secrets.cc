#include "hadoop/conf/secrets.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// With no default, which would be the secret itself.
bool is_reference(std::string_view value) {
  if (value.starts_with("${file./")) return value.find_first_of("} $", 1) == value.size() - 1;
  constexpr std::string_view start = "${env.";
  return value.starts_with(start) && value.ends_with('}') &&
         value.find_first_of("-:}$", start.size()) == value.size() - 1;
}

bool has_secret_in_url(std::string_view value) {
  const std::size_t scheme_end = value.find("://");
  if (scheme_end == npos) return false;
  const std::string_view query = value.substr(std::min(value.find('?'), value.size()));
  if (looks_secret(query) || to_lower(query).contains("sig")) return true;
  const std::size_t at = value.find('@', scheme_end);
  return at != npos && value.find(':', scheme_end + 1) < at;
}

bool names_something_public(std::string_view key) {
  static constexpr auto endings = std::to_array<std::string_view>(
      {"path",     "file",      "files", "keytab",    "location", "uri",      "url",     "endpoint",
       "provider", "class",     "type",  "bitlength", "size",     "timeout",  "retries", "millis",
       "expiry",   "principal", "id",    "keyfile",   "tenant",   "authority"});
  return std::ranges::contains(endings, to_lower(key.substr(key.find_last_of(".-") + 1)));
}

}  // namespace

bool looks_secret(std::string_view key) {
  static constexpr std::array words{"secret", "pass",       "pwd",   "key",
                                    "token",  "credential", "oauth", "sas"};
  const std::string lower = to_lower(key);
  return std::ranges::any_of(words, [&](const char* word) { return lower.contains(word); });
}

bool reveals_secret(std::string_view key, std::string_view value) {
  value = trim(value);
  if (value.empty() || value == "true" || value == "false" || is_reference(value)) return false;
  // The rest of these keys is the name of a nameservice, which may be any word.
  const bool is_address = key.starts_with("dfs.ha.namenodes.") || key.contains("-address.") ||
                          key.starts_with("dfs.client.failover.") || key.contains(".mounttable.");
  return has_secret_in_url(value) ||
         (looks_secret(key) && !is_address && !names_something_public(key));
}

}  // namespace howdah::hadoop
