#pragma once

#include <string>

#include "howdah/entry.h"

namespace howdah::hadoop {
struct Credentials;
struct Token;
}  // namespace howdah::hadoop

namespace howdah {

/// The delegation tokens of one store. One thread at a time.
class TokenIssuer {
 public:
  virtual ~TokenIssuer() = default;

  /// New tokens for all that a client of the store needs; none if the store has no security. An
  /// empty `renewer` stands for their owner.
  virtual hadoop::Credentials issue(const std::string& renewer) = 0;
  /// Whether the token's kind and service are this store's, or its KMS's. It may ask a server.
  [[nodiscard]] virtual bool recognises(const hadoop::Token& token) = 0;
  /// Gives the new time of expiry.
  virtual Timestamp renew(const hadoop::Token& token) = 0;
  virtual void cancel(const hadoop::Token& token) = 0;
};

}  // namespace howdah
