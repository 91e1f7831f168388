// MIT Kerberos, loaded at first use. For the .cc files of this folder only.
#pragma once

#include <gssapi/gssapi.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/shared_library.h"
#include "howdah/error.h"

namespace howdah::hadoop {

struct Krb5Library {
  /// It brings libkrb5 with it.
  SharedLibrary library{"libgssapi_krb5.so.2"};
  HOWDAH_IMPORT(gss_acquire_cred_from);
  HOWDAH_IMPORT(gss_delete_sec_context);
  HOWDAH_IMPORT(gss_display_status);
  HOWDAH_IMPORT(gss_import_name);
  HOWDAH_IMPORT(gss_init_sec_context);
  HOWDAH_IMPORT(gss_release_buffer);
  HOWDAH_IMPORT(gss_release_cred);
  HOWDAH_IMPORT(gss_release_name);
  HOWDAH_IMPORT(gss_unwrap);
  HOWDAH_IMPORT(gss_wrap);
  HOWDAH_IMPORT(krb5_cc_cache_match);
  HOWDAH_IMPORT(krb5_cc_close);
  HOWDAH_IMPORT(krb5_cc_copy_creds);
  HOWDAH_IMPORT(krb5_cc_default_name);
  HOWDAH_IMPORT(krb5_cc_destroy);
  HOWDAH_IMPORT(krb5_cc_get_name);
  HOWDAH_IMPORT(krb5_cc_get_principal);
  HOWDAH_IMPORT(krb5_cc_initialize);
  HOWDAH_IMPORT(krb5_cc_new_unique);
  HOWDAH_IMPORT(krb5_cc_resolve);
  HOWDAH_IMPORT(krb5_cc_retrieve_cred);
  HOWDAH_IMPORT(krb5_cc_set_default_name);
  HOWDAH_IMPORT(krb5_cc_store_cred);
  HOWDAH_IMPORT(krb5_free_context);
  HOWDAH_IMPORT(krb5_free_cred_contents);
  HOWDAH_IMPORT(krb5_free_default_realm);
  HOWDAH_IMPORT(krb5_free_error_message);
  HOWDAH_IMPORT(krb5_free_host_realm);
  HOWDAH_IMPORT(krb5_free_keytab_entry_contents);
  HOWDAH_IMPORT(krb5_free_principal);
  HOWDAH_IMPORT(krb5_free_unparsed_name);
  HOWDAH_IMPORT(krb5_get_default_realm);
  HOWDAH_IMPORT(krb5_get_error_message);
  HOWDAH_IMPORT(krb5_get_host_realm);
  HOWDAH_IMPORT(krb5_get_init_creds_keytab);
  HOWDAH_IMPORT(krb5_get_init_creds_password);
  HOWDAH_IMPORT(krb5_get_renewed_creds);
  HOWDAH_IMPORT(krb5_init_context);
  HOWDAH_IMPORT(krb5_kt_close);
  HOWDAH_IMPORT(krb5_kt_end_seq_get);
  HOWDAH_IMPORT(krb5_kt_next_entry);
  HOWDAH_IMPORT(krb5_kt_resolve);
  HOWDAH_IMPORT(krb5_kt_start_seq_get);
  HOWDAH_IMPORT(krb5_parse_name);
  HOWDAH_IMPORT(krb5_unparse_name);
};

const Krb5Library& krb5();

/// The error for a Kerberos failure, with the mend where the code tells it.
Error kerberos_error(krb5_error_code code, std::string_view doing, std::string_view cause);

/// A library context. One thread at a time.
class Krb5Context {
 public:
  Krb5Context();
  ~Krb5Context() { krb5().krb5_free_context(context_); }
  Krb5Context(const Krb5Context&) = delete;
  Krb5Context& operator=(const Krb5Context&) = delete;

  operator krb5_context() const { return context_; }

  /// Throws unless `code` is zero. `doing` says what failed.
  void check(krb5_error_code code, std::string_view doing) const;

  /// Holds a library object until `release(context, object)`.
  template <class T, class Release>
  [[nodiscard]] auto own(T* object, Release release) const {
    const auto deleter = [context = context_, release](T* owned) { release(context, owned); };
    return std::unique_ptr<T, decltype(deleter)>(object, deleter);
  }

  [[nodiscard]] auto parse(const std::string& name) const {
    krb5_principal principal = nullptr;
    check(krb5().krb5_parse_name(context_, name.c_str(), &principal), "the principal " + name);
    return own(principal, krb5().krb5_free_principal);
  }

  [[nodiscard]] std::string unparse(krb5_const_principal principal) const;

 private:
  krb5_context context_ = nullptr;
};

}  // namespace howdah::hadoop
