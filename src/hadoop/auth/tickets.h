#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

namespace howdah::hadoop {

/// The `remote_type` of the error for a password or keytab that the KDC has refused.
inline constexpr std::string_view wrong_secret = "KDC_ERR_PREAUTH_FAILED";

/// A ticket-granting ticket, and the service tickets got with it, in this process's memory. The
/// user's own cache is only ever read. It does not change, but for gaining service tickets.
/// Functions that talk to the KDC block without a deadline.
class Tickets {
 public:
  using Time = std::chrono::system_clock::time_point;
  using Pointer = std::shared_ptr<const Tickets>;

  /// A copy of a cache of any type; of the default one if `name` is empty. It may have expired.
  /// Of a collection it is the cache of `preferred` if there is one, and else the primary one.
  static Pointer from_cache(const std::string& name, const std::string& preferred);
  static Pointer from_keytab(const std::string& principal, const std::string& path);
  static Pointer from_password(const std::string& principal, const std::string& password);
  [[nodiscard]] Pointer renewed() const;

  explicit Tickets(std::string source);
  ~Tickets();
  Tickets(const Tickets&) = delete;
  Tickets& operator=(const Tickets&) = delete;

  /// Where they came from, for messages.
  std::string source;
  std::string principal;
  /// The name under which GSSAPI finds them.
  std::string cache_name;
  Time starts;
  Time expires;
  Time renewable_until;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

/// Empty if krb5.conf names none.
std::string default_realm();
/// By [domain_realm]; else the default realm.
std::string realm_of_host(const std::string& host);
/// With the default realm, if it has none.
std::string full_principal(const std::string& name);

}  // namespace howdah::hadoop
