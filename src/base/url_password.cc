#include "base/url_password.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace howdah {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// How much of `text` is "://", which JSON may write with escapes; 0 if it starts otherwise.
std::size_t separator_length(std::string_view text) {
  if (text.starts_with("://")) return 3;
  return text.starts_with(R"(:\/\/)") ? 5 : 0;
}

/// Up to the end of the JSON string.
std::string_view rest_of_string(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return text.substr(0, end);
}

/// `address` is what follows "://". A password may hold '/' or a space, but then it does not look
/// like the port in "host:8020/a@b".
std::string_view password_in(std::string_view address) {
  const std::size_t colon = address.find_first_of(":/[?# ");
  if (colon == npos || address[colon] != ':') return {};
  const std::string_view rest = address.substr(colon + 1);
  const std::size_t first_at = rest.find('@');
  if (first_at == npos || rest.starts_with(' ')) return {};
  const std::size_t digits = rest.find_first_not_of("0123456789");
  const std::size_t host_end = std::min(rest.find('/'), rest.find(' ', first_at));
  const std::string_view port_ends = first_at > host_end ? "/\\?#,; " : "? ";
  if (digits > 0 && port_ends.contains(rest[digits])) return {};
  return rest.substr(0, first_at > host_end ? first_at : rest.rfind('@', host_end));
}

/// Headers are the user's data, so "keyword" and "design" must not count.
bool names_secret(std::string_view name) {
  static constexpr auto endings = std::to_array<std::string_view>(
      {"password", "passwd", "pwd", "passphrase", "secret", "token", "signature", "credential",
       "credentials", "apikey", "accesskey", "accountkey", "secretkey", "privatekey"});
  static constexpr auto words =
      std::to_array<std::string_view>({"sig", "key", "pass", "sas", "auth", "jwt", "delegation"});
  const std::string lower = to_lower(name);
  const std::string_view last_word = std::string_view(lower).substr(lower.find_last_of("-_.") + 1);
  return std::ranges::contains(words, last_word) ||
         std::ranges::any_of(endings, [&](std::string_view end) { return lower.ends_with(end); });
}

/// How much of `text` is a mark before a parameter; some JSON writers escape '&'.
std::size_t mark_length(std::string_view text) {
  if (text.starts_with(R"(\u0026)")) return 6;
  return std::string_view("?&;#").contains(text.front()) ? 1 : 0;
}

/// Where the piece of a URL from `at` on ends: at a mark, a space, or the end of its JSON string,
/// which may itself lie in a string.
std::size_t end_of_piece(std::string_view text, std::size_t at) {
  while (at < text.size() && mark_length(text.substr(at)) == 0 && text[at] != '"' &&
         text[at] != ' ' && !text.substr(at).starts_with(R"(\")")) {
    at += text[at] == '\\' ? 2 : 1;
  }
  return std::min(at, text.size());
}

std::string hide_parameters(std::string_view text) {
  std::string hidden;
  std::size_t copied = 0;
  for (std::size_t at = text.find(':'); at != npos; at = text.find(':', at)) {
    const bool is_url = separator_length(text.substr(at)) > 0;
    at = is_url ? end_of_piece(text, at) : at + 1;
    while (is_url && at < text.size() && mark_length(text.substr(at)) > 0) {
      const std::size_t start = at + mark_length(text.substr(at));
      at = end_of_piece(text, start);
      const std::string_view parameter = text.substr(start, at - start);
      const std::size_t equals = parameter.find('=');
      if (equals == npos || equals + 1 == parameter.size()) continue;
      if (!names_secret(parameter.substr(0, equals))) continue;
      hidden.append(text.substr(copied, start + equals + 1 - copied)).append("***");
      copied = at;
    }
  }
  return hidden.append(text.substr(copied));
}

}  // namespace

std::string hide_url_secrets(std::string_view text) {
  return hide_parameters(hide_url_passwords(text));
}

std::string hide_url_passwords(std::string_view text) {
  std::string hidden;
  std::size_t copied = 0;
  for (std::size_t at = text.find(':'); at != npos; at = text.find(':', at + 1)) {
    const std::size_t length = separator_length(text.substr(at));
    if (length == 0) continue;
    // The bound keeps a text of many URLs from taking quadratic time.
    const std::string_view password = password_in(rest_of_string(text.substr(at + length, 2048)));
    if (password.empty()) continue;
    const auto start = static_cast<std::size_t>(password.begin() - text.begin());
    hidden.append(text.substr(copied, start - copied)).append("***");
    at = copied = start + password.size();
  }
  return hidden.append(text.substr(copied));
}

}  // namespace howdah
