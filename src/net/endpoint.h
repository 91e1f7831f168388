#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"

namespace howdah::net {

struct Endpoint {
  /// A name or a numeric address, without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// "host:port", or "[host]:port" for IPv6.
  [[nodiscard]] std::string text() const;
};

/// Reads "host", "host:port" or "[v6]:port"; none if it is malformed.
std::optional<Endpoint> parse_endpoint(std::string_view text, std::uint16_t default_port);

struct Address {
  sockaddr_storage storage{};
  socklen_t length = 0;

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  /// The numeric host.
  [[nodiscard]] std::string host() const;
};

/// At least one address, IPv4 first as Hadoop's servers listen there; else a `connection` error.
std::vector<Address> resolve(const Endpoint& endpoint, Deadline deadline);

/// The name that the host's address leads back to; `host` itself if there is none.
std::string canonical_name(const std::string& host);

std::string own_host_name();

}  // namespace howdah::net
