#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hadoop/auth/credentials.h"
#include "net/endpoint.h"

namespace howdah::hadoop {

inline constexpr std::string_view kms_scheme = "kms://";
inline constexpr std::string_view kms_token_kind = "kms-dt";

/// The servers of one KMS.
struct KeyProvider {
  /// Reads a URI such as "kms://https@kms1;kms2:9600/kms".
  static KeyProvider parse(std::string_view uri);

  /// Also the service of its tokens.
  std::string uri;
  /// "http" or "https".
  std::string scheme;
  std::vector<net::Endpoint> servers;
  /// Without a final '/'.
  std::string path;

  /// Such as "https://kms1:9600/kms".
  [[nodiscard]] std::string url_of(const net::Endpoint& server) const;
  /// The first server as "address:port", which is how Java files a token. It may ask a name server.
  [[nodiscard]] std::string token_alias(bool by_address) const;
  /// Whether it is a token for this KMS or one of its servers. It may ask a name server.
  [[nodiscard]] bool recognises(const Token& token) const;
};

}  // namespace howdah::hadoop
