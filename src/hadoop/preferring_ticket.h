#pragma once

#include <memory>

#include "base/error.h"
#include "hadoop/identity.h"

namespace howdah::hadoop {

/// `identity` without its tokens, if it has a Kerberos ticket. Servers issue and renew tokens only
/// for such a login.
inline Identity preferring_ticket(Identity identity) {
  if (identity.kerberos && attempt([&] { return identity.kerberos->principal(); })) {
    identity.credentials = std::make_shared<Credentials>();
  }
  return identity;
}

}  // namespace howdah::hadoop
