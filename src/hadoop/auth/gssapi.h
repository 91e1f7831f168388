#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/auth/kerberos_login.h"
#include "hadoop/auth/sasl.h"

namespace howdah::hadoop {

/// A Kerberos security context with one server, which must prove itself too. One thread at a time.
class GssContext {
 public:
  /// Gets the service ticket. `server` is a full principal, taken literally: no name in it is
  /// looked up or changed.
  GssContext(KerberosLogin& login, const std::string& server);

  /// What the client sends first, also as HTTP's "Negotiate" token.
  [[nodiscard]] const std::string& first_token() const;
  /// Checks the server's answer, and gives the next token, which is usually empty.
  std::string step(std::string_view token);
  [[nodiscard]] bool is_established() const;

  std::string wrap(std::string_view plain, bool encrypt);
  /// With `encrypted`, a token that is only signed is refused.
  std::string unwrap(std::string_view token, bool encrypted);

 private:
  class State;
  std::shared_ptr<State> state_;
  std::string first_token_;
};

/// SASL's GSSAPI mechanism (RFC 4752). Its first `respond` takes no challenge.
std::unique_ptr<SaslMechanism> make_gssapi(KerberosLogin& login, const std::string& server,
                                           std::vector<Protection> accepted);

}  // namespace howdah::hadoop
