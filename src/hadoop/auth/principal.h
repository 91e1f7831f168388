// Kerberos names as Hadoop treats them.
#pragma once

#include <string>
#include <string_view>

#include "hadoop/conf/configuration.h"

namespace howdah::hadoop {

/// The user that a principal stands for, by hadoop.security.auth_to_local.
std::string short_name(const Configuration& configuration, std::string_view principal,
                       std::string_view default_realm);

/// `principal` with `host`, in lower case, in place of a "_HOST" part.
std::string with_host(std::string_view principal, std::string_view host);

/// Which principals a server may claim.
struct ServerPrincipal {
  /// The setting that `name` came from, for messages.
  std::string key;
  /// It may hold "_HOST".
  std::string name;
  /// A glob that decides instead of `name`, unless it is empty.
  std::string pattern = "*";

  /// The full principal for a server that calls itself `service`/`claimed_host` and was reached as
  /// `host`. An `authentication` error if it may not.
  [[nodiscard]] std::string check(std::string_view service, const std::string& claimed_host,
                                  const std::string& host) const;
};

}  // namespace howdah::hadoop
