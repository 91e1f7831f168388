#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// A path as a user writes it, in parts. Nothing is percent-decoded, and '?' and '#' are ordinary.
struct Uri {
  /// In lower case; empty for a bare path.
  std::string scheme;
  /// Host and port. A user name and password are dropped, so that nothing can print them;
  /// Azure's "container@" stays.
  std::string authority;
  std::string path;
};

Uri parse_uri(std::string_view text);

/// Whether a store has this scheme, or is to have it. No saved connection may be named so.
bool is_reserved_scheme(std::string_view scheme);

/// Whether `authority` is a host, or an IPv6 address in brackets, with at most a numeric port.
bool is_host_and_port(std::string_view authority);

/// Whether such an authority has a port.
bool has_port(std::string_view authority);

}  // namespace howdah
