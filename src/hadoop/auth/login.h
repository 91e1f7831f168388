#pragma once

#include <string>

#include "hadoop/auth/kerberos_login.h"
#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"

namespace howdah::hadoop {

struct LoginOptions {
  /// The name under simple authentication.
  std::string user;
  std::string proxy_user;
  KerberosSource kerberos;
  /// Whether HADOOP_TOKEN_FILE_LOCATION and HADOOP_TOKEN count.
  bool token_variables = true;
};

/// Gathers the means to authenticate, from local files alone. That there is no ticket is not an
/// error until a server asks for one.
Identity log_in(const Configuration& configuration, LoginOptions options);

}  // namespace howdah::hadoop
