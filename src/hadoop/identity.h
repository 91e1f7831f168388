#pragma once

#include <memory>
#include <string>

#include "hadoop/auth/credentials.h"
#include "hadoop/auth/kerberos_login.h"

namespace howdah::hadoop {

/// Who a connection speaks as.
struct Identity {
  /// The user who authenticates; under Kerberos or a token, the short name.
  std::string user;
  /// The user that `user` acts for, or empty.
  std::string proxy_user;
  /// Null unless the client is secure.
  std::shared_ptr<KerberosLogin> kerberos;
  /// The tokens that it was handed.
  std::shared_ptr<const Credentials> credentials = std::make_shared<Credentials>();

  /// The one who owns new files, the home directory and the trash.
  [[nodiscard]] const std::string& effective_user() const {
    return proxy_user.empty() ? user : proxy_user;
  }
};

}  // namespace howdah::hadoop
