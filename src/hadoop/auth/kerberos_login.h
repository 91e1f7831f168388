#pragma once

#include <memory>
#include <string>

#include "base/fork.h"
#include "hadoop/auth/tickets.h"

namespace howdah::hadoop {

/// How to get a ticket: with a keytab or password for `principal`, or else from a cache.
struct KerberosSource {
  /// With a cache, the principal that it must hold; any if empty.
  std::string principal;
  std::string keytab;
  std::string password;
  /// The default one if empty.
  std::string cache;
};

/// One Kerberos identity, kept valid for as long as it lives: it logs in again with its keytab or
/// password, or follows its cache and renews the ticket in memory. A process may hold any number.
/// Thread-safe, and safe after `fork`.
class KerberosLogin {
 public:
  explicit KerberosLogin(KerberosSource source);
  ~KerberosLogin();
  KerberosLogin(const KerberosLogin&) = delete;
  KerberosLogin& operator=(const KerberosLogin&) = delete;

  /// With its realm. It does not ask the KDC. Throws if the cache has no ticket.
  [[nodiscard]] std::string principal();
  /// Tickets that have not expired, or an `authentication` error that says why there are none.
  [[nodiscard]] Tickets::Pointer tickets();

 private:
  class Keeper;
  KerberosSource source_;
  PerProcess<Keeper> keeper_;
};

}  // namespace howdah::hadoop
