#include "base/url_password.h"

#include <algorithm>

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

}  // namespace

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
