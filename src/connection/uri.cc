#include "connection/uri.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace howdah {
namespace {

bool is_scheme(std::string_view lower) {
  return !lower.empty() && lower[0] >= 'a' && lower[0] <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-._") ==
             std::string_view::npos;
}

bool names_container(std::string_view scheme, std::string_view before_host) {
  return (scheme.starts_with("wasb") || scheme.starts_with("abfs")) && !before_host.contains(':');
}

/// Where the colon before the port is.
std::size_t port_colon(std::string_view authority) {
  return authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
}

}  // namespace

Uri parse_uri(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {.path = std::string(text)};
  Uri uri{.scheme = to_lower(text.substr(0, colon))};
  if (!is_scheme(uri.scheme)) return {.path = std::string(text)};
  text.remove_prefix(colon + 1);
  if (text.starts_with("//")) {
    const std::string_view authority = text.substr(2, text.find('/', 2) - 2);
    const std::size_t host = authority.rfind('@') + 1;
    uri.authority =
        authority.substr(names_container(uri.scheme, authority.substr(0, host)) ? 0 : host);
    text.remove_prefix(2 + authority.size());
  }
  uri.path = text;
  return uri;
}

bool is_reserved_scheme(std::string_view scheme) {
  static constexpr auto schemes = std::to_array<std::string_view>(
      {"abfs",  "abfss",  "adl",      "file",     "gs",         "hdfs",  "http",
       "https", "odbc",   "oss",      "postgres", "postgresql", "s3",    "s3a",
       "s3n",   "sqlite", "swebhdfs", "viewfs",   "wasb",       "wasbs", "webhdfs"});
  return std::ranges::contains(schemes, scheme);
}

bool is_host_and_port(std::string_view authority) {
  if (!has_port(authority)) return true;
  const std::string_view port = authority.substr(port_colon(authority) + 1);
  return !port.empty() && port.find_first_not_of("0123456789") == std::string_view::npos;
}

bool has_port(std::string_view authority) {
  return port_colon(authority) != std::string_view::npos;
}

}  // namespace howdah
