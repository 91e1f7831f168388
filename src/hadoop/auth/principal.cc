#include "hadoop/auth/principal.h"

#include <optional>
#include <vector>

#include "base/error.h"
#include "base/regex.h"
#include "base/text.h"
#include "hadoop/auth/tickets.h"
#include "net/endpoint.h"

namespace howdah::hadoop {
namespace {

constexpr std::string_view rules_key = "hadoop.security.auth_to_local";

/// The realm, then each part of the name: what a rule's $0, $1 and $2 stand for.
using Parts = std::vector<std::string_view>;

/// Reads and applies rules: DEFAULT, or RULE:[parts:format](filter)s/from/to/g/L.
class Rules {
 public:
  explicit Rules(std::string_view text) : rest_(trim(text)) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }

  /// What the next rule makes of the name, if it fits.
  std::optional<std::string> apply_next(const Parts& parts, std::string_view default_realm) {
    std::optional<std::string> name;
    if (skip("DEFAULT")) {
      if (parts[0] == default_realm) name = parts[1];
    } else {
      name = apply_rule(parts);
    }
    skip("/");
    if (skip("L")) name = name.transform(to_lower);
    rest_ = trim(rest_);
    return name;
  }

 private:
  std::optional<std::string> apply_rule(const Parts& parts) {
    if (!skip("RULE:[")) fail_malformed();
    std::optional<std::string> name;
    const bool fits = until(':') == std::to_string(parts.size() - 1);
    if (const std::string_view format = until(']'); fits) name = fill(format, parts);
    if (skip("(")) {
      if (const std::string_view filter = until(')'); name && !Regex(filter).matches(*name))
        name.reset();
    }
    if (skip("s/")) {
      const std::string_view from = until('/');
      const std::string_view to = until('/');
      if (const bool all = skip("g"); name) name = replace_matches(*name, from, to, all);
    }
    return name;
  }

  [[nodiscard]] std::string fill(std::string_view format, const Parts& parts) const {
    std::string text;
    for (std::size_t at = 0; at < format.size(); ++at) {
      if (format[at] != '$') {
        text += format[at];
        continue;
      }
      const auto index =
          ++at < format.size() ? static_cast<std::size_t>(format[at] - '0') : parts.size();
      if (index >= parts.size()) fail_malformed();
      text += parts[index];
    }
    return text;
  }

  bool skip(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  std::string_view until(char end) {
    const std::size_t length = rest_.find(end);
    if (length == std::string_view::npos) fail_malformed();
    return std::exchange(rest_, rest_.substr(length + 1)).substr(0, length);
  }

  [[noreturn]] void fail_malformed() const {
    fail(ErrorCode::configuration, "{} has a malformed rule near \"{}\"", rules_key,
         rest_.substr(0, 40));
  }

  std::string_view rest_;
};

/// In a principal pattern, wildcards also match '/'.
Regex regex_of_glob(std::string_view glob) {
  std::string regex;
  int open_groups = 0;
  for (const char c : glob) {
    open_groups += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    if (c == '*' || c == '?') {
      regex += c == '*' ? ".*" : ".";
    } else if (c == '{' || c == '}' || (c == ',' && open_groups > 0)) {
      regex += c == '{' ? "(?:" : c == '}' ? ")" : "|";
    } else if (c == '!' && regex.ends_with('[')) {
      regex += '^';
    } else {
      regex += c == '[' || c == ']' || c == '-' ? std::string(1, c) : quote_regex({&c, 1});
    }
  }
  return Regex(regex);
}

}  // namespace

std::string short_name(const Configuration& configuration, std::string_view principal,
                       std::string_view default_realm) {
  const std::size_t at = principal.rfind('@');
  if (at == std::string_view::npos && !principal.contains('/')) return std::string(principal);
  Parts parts = split(principal.substr(0, at), '/');
  if (parts.empty()) fail(ErrorCode::configuration, "\"{}\" is not a principal", principal);
  parts.insert(parts.begin(), at == std::string_view::npos ? "" : principal.substr(at + 1));

  const bool lenient =
      to_lower(configuration.get(fmt::format("{}.mechanism", rules_key)).value_or("")) == "mit";
  const std::string text = configuration.get(rules_key).value_or("DEFAULT");
  for (Rules rules(text); !rules.empty();) {
    auto name = rules.apply_next(parts, default_realm);
    if (!name) continue;
    if (lenient || name->find_first_of("/@") == std::string::npos) return *std::move(name);
    fail(ErrorCode::configuration, "{} turns {} into {}, which is no user name", rules_key,
         principal, *name);
  }
  if (lenient) return std::string(principal);
  fail(ErrorCode::configuration, "no rule in {} fits {}; use the cluster's core-site.xml",
       rules_key, principal);
}

std::string with_host(std::string_view principal, std::string_view host) {
  constexpr std::string_view mark = "/_HOST";
  const std::string_view name = principal.substr(0, principal.find('@'));
  if (!name.ends_with(mark)) return std::string(principal);
  return fmt::format("{}/{}{}", name.substr(0, name.size() - mark.size()), to_lower(host),
                     principal.substr(name.size()));
}

std::string ServerPrincipal::check(std::string_view service, const std::string& claimed_host,
                                   const std::string& host) const {
  const std::string claimed_name = fmt::format("{}/{}@", service, claimed_host);
  // The server does not say its realm; the configured one is right wherever the rest agrees.
  const std::string as_configured = with_host(name, claimed_host);
  std::string claimed = as_configured.starts_with(claimed_name)
                            ? as_configured
                            : claimed_name + realm_of_host(claimed_host);
  if (!pattern.empty()) {
    if (pattern == "*" || regex_of_glob(pattern).matches(claimed)) return claimed;
    fail(ErrorCode::authentication,
         "the server calls itself {}, which {}.pattern ({}) does not allow", claimed, key, pattern);
  }
  if (claimed == with_host(name, host)) return claimed;
  const std::string expected = with_host(name, net::canonical_name(host));
  if (claimed == expected) return claimed;
  fail(ErrorCode::authentication, "the server calls itself {}, but {} expects \"{}\"", claimed, key,
       expected);
}

}  // namespace howdah::hadoop
