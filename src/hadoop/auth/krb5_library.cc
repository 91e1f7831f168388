#include "hadoop/auth/krb5_library.h"

#include "base/error.h"

namespace howdah::hadoop {
namespace {

std::string_view mend_for(krb5_error_code code) {
  switch (code) {
    case KRB5KRB_AP_ERR_TKT_EXPIRED:
      return "; the ticket has expired: run kinit, or give --principal with --keytab";
    case KRB5KRB_AP_ERR_SKEW:
    case KRB5KRB_AP_ERR_TKT_NYV:
    case KRB5_KDCREP_SKEW:
      return "; the clocks of this machine and the KDC differ: set the time";
    case KRB5KDC_ERR_C_PRINCIPAL_UNKNOWN:
      return "; the KDC does not know the principal: check its spelling, letter case and realm";
    case KRB5KDC_ERR_CLIENT_REVOKED:
      return "; the account is locked or disabled";
    case KRB5KDC_ERR_KEY_EXP:
      return "; change it with kpasswd";
    case KRB5_KT_NOTFOUND:
    case KRB5_PREAUTH_FAILED:
      return "; `klist -ke` shows the keys that a keytab holds";
    case KRB5KDC_ERR_S_PRINCIPAL_UNKNOWN:
      return "; check the server's principal, and [domain_realm] in krb5.conf";
    case KRB5_KDC_UNREACH:
    case KRB5_REALM_UNKNOWN:
    case KRB5_REALM_CANT_RESOLVE:
    case KRB5_CONFIG_NODEFREALM:
      return "; check the realm and its kdc in krb5.conf (KRB5_CONFIG)";
    default:
      return "";
  }
}

}  // namespace

const Krb5Library& krb5() {
  static const Krb5Library functions;
  return functions;
}

Error kerberos_error(krb5_error_code code, std::string_view doing, std::string_view cause) {
  return make_error(ErrorCode::authentication, "{}: {}{}", doing, cause, mend_for(code));
}

Krb5Context::Krb5Context() { check(krb5().krb5_init_context(&context_), "cannot read krb5.conf"); }

void Krb5Context::check(krb5_error_code code, std::string_view doing) const {
  if (code == 0) return;
  const auto text =
      own(krb5().krb5_get_error_message(context_, code), krb5().krb5_free_error_message);
  throw kerberos_error(code, doing, text.get());
}

std::string Krb5Context::unparse(krb5_const_principal principal) const {
  char* name = nullptr;
  check(krb5().krb5_unparse_name(context_, principal, &name), "cannot read a principal");
  return own(name, krb5().krb5_free_unparsed_name).get();
}

}  // namespace howdah::hadoop
