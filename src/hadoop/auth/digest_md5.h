#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hadoop/auth/sasl.h"

namespace howdah::hadoop {

struct DigestLogin {
  std::string user;
  std::string password;
  /// "service/host".
  std::string uri;
  std::vector<Protection> accepted;
  /// The client's nonce; random if empty.
  std::string nonce;
};

/// DIGEST-MD5 (RFC 2831), with which Hadoop proves tokens and keys. Privacy uses triple DES, the
/// one cipher that Java offers and OpenSSL 3 has by default.
std::unique_ptr<SaslMechanism> make_digest_md5(DigestLogin login);

}  // namespace howdah::hadoop
