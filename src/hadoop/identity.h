#pragma once

#include <string>

namespace howdah::hadoop {

/// Who a connection speaks as.
struct Identity {
  /// The user who authenticates.
  std::string user;
  /// The user that `user` acts for, or empty.
  std::string proxy_user;

  /// The one who owns new files, the home directory and the trash.
  [[nodiscard]] const std::string& effective_user() const {
    return proxy_user.empty() ? user : proxy_user;
  }
};

}  // namespace howdah::hadoop
