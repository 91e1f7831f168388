#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hadoop/auth/principal.h"
#include "hadoop/auth/sasl.h"
#include "hadoop/identity.h"
#include "net/stream.h"

namespace howdah::hadoop {

struct RpcSecurity {
  /// In order of preference.
  std::vector<Protection> accepted = {Protection::authentication};
  /// Whether a secure client may use a server that authenticates nobody.
  bool may_fall_back = false;
  /// Used in preference to Kerberos, where the server takes tokens.
  std::optional<Token> token;
  ServerPrincipal server;
};

/// What a client and a server agreed on.
struct Agreement {
  enum class Method : std::uint8_t { simple, kerberos, token };
  Method method = Method::simple;
  Protection protection = Protection::authentication;
  /// Under Kerberos, the two full principals.
  std::string client;
  std::string server;
};

/// Runs SASL on a stream whose preamble has announced it, and seals the stream if that was agreed.
/// Refusals are `authentication` errors; a standby's answer keeps its class.
Agreement authenticate(net::Stream& stream, const std::string& host, const Identity& identity,
                       const RpcSecurity& security, std::size_t max_reply_size);

}  // namespace howdah::hadoop
