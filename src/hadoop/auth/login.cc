#include "hadoop/auth/login.h"

#include "base/error.h"
#include "base/text.h"
#include "hadoop/auth/principal.h"
#include "net/endpoint.h"

namespace howdah::hadoop {
namespace {

bool wants_kerberos(const Configuration& configuration) {
  const std::string method =
      to_lower(configuration.get("hadoop.security.authentication").value_or("simple"));
  if (method != "simple" && method != "kerberos") {
    fail(ErrorCode::unsupported,
         "hadoop.security.authentication is {}; howdah has simple and kerberos", method);
  }
  return method == "kerberos";
}

}  // namespace

Identity log_in(const Configuration& configuration, LoginOptions options) {
  KerberosSource& source = options.kerberos;
  // Whoever names a principal or a cache means to be that principal, whatever tokens lie about.
  const bool is_explicit = !source.principal.empty() || !source.cache.empty();
  Identity identity{.user = std::move(options.user), .proxy_user = std::move(options.proxy_user)};
  if (!is_explicit) {
    identity.credentials = std::make_shared<Credentials>(
        inherited_credentials(configuration, options.token_variables));
  }
  if (!is_explicit && !wants_kerberos(configuration)) return identity;

  if (source.principal.contains("/_HOST")) {
    source.principal = with_host(source.principal, net::canonical_name(net::own_host_name()));
  }
  identity.kerberos = std::make_shared<KerberosLogin>(std::move(source));
  if (const auto principal = attempt([&] { return identity.kerberos->principal(); })) {
    identity.user = short_name(configuration, *principal, default_realm());
  }
  return identity;
}

}  // namespace howdah::hadoop
