#include "hadoop/auth/tickets.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "base/error.h"
#include "hadoop/auth/krb5_library.h"

namespace howdah::hadoop {
namespace {

/// Kerberos times are unsigned, though their type is not.
Tickets::Time time_of(krb5_timestamp seconds) {
  return Tickets::Time(std::chrono::seconds(static_cast<std::uint32_t>(seconds)));
}

auto open_cache(const Krb5Context& context, const std::string& name) {
  krb5_ccache cache = nullptr;
  context.check(krb5().krb5_cc_resolve(context, name.c_str(), &cache), "the ticket cache " + name);
  return context.own(cache, krb5().krb5_cc_close);
}

auto open_preferring(const Krb5Context& context, const std::string& name,
                     const std::string& principal) {
  krb5_ccache cache = nullptr;
  if (principal.empty() || krb5().krb5_cc_set_default_name(context, name.c_str()) != 0 ||
      krb5().krb5_cc_cache_match(context, context.parse(principal).get(), &cache) != 0) {
    return open_cache(context, name);
  }
  return context.own(cache, krb5().krb5_cc_close);
}

/// The library would say only that it found no suitable key.
void require_key(const Krb5Context& context, krb5_keytab keytab, const std::string& path,
                 const std::string& principal) {
  krb5_kt_cursor cursor = nullptr;
  if (krb5().krb5_kt_start_seq_get(context, keytab, &cursor) != 0) {
    fail(ErrorCode::authentication, "{} is not a keytab", path);
  }
  std::set<std::string> held;
  for (krb5_keytab_entry entry{};
       krb5().krb5_kt_next_entry(context, keytab, &entry, &cursor) == 0;) {
    const auto owner = context.own(&entry, krb5().krb5_free_keytab_entry_contents);
    held.insert(context.unparse(entry.principal));
  }
  krb5().krb5_kt_end_seq_get(context, keytab, &cursor);
  if (held.contains(principal)) return;
  fail(ErrorCode::authentication, "the keytab {} has no key for {}; it holds {}", path, principal,
       held.empty() ? "none" : fmt::to_string(fmt::join(held, ", ")));
}

/// Gives `code` back, unless it says that the KDC has another key.
krb5_error_code unless_refused(krb5_error_code code, std::string cause) {
  if (code != KRB5KDC_ERR_PREAUTH_FAILED && code != KRB5KRB_AP_ERR_BAD_INTEGRITY) return code;
  throw Error(ErrorCode::authentication, std::move(cause), std::string(wrong_secret));
}

}  // namespace

struct Tickets::Memory {
  Memory() {
    context.check(krb5().krb5_cc_new_unique(context, "MEMORY", nullptr, &cache),
                  "cannot make a ticket cache");
  }
  ~Memory() { krb5().krb5_cc_destroy(context, cache); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  static void describe(Tickets& tickets, const krb5_creds& ticket) {
    tickets.starts =
        time_of(ticket.times.starttime != 0 ? ticket.times.starttime : ticket.times.authtime);
    tickets.expires = time_of(ticket.times.endtime);
    tickets.renewable_until = time_of(ticket.times.renew_till);
  }

  /// New Tickets, from the ticket that `get(context, client, ticket)` has the KDC issue.
  template <class Get>
  static Pointer issue(const std::string& principal, const std::string& source, Get get) {
    auto tickets = std::make_shared<Tickets>(source);
    auto& [context, cache] = *tickets->memory_;
    const std::string doing = fmt::format("cannot log in as {} with {}", principal, source);
    krb5_creds ticket{};
    context.check(get(context, context.parse(principal).get(), &ticket), doing);
    const auto owner = context.own(&ticket, krb5().krb5_free_cred_contents);
    context.check(krb5().krb5_cc_initialize(context, cache, ticket.client), doing);
    context.check(krb5().krb5_cc_store_cred(context, cache, &ticket), doing);
    tickets->principal = context.unparse(ticket.client);
    describe(*tickets, ticket);
    return tickets;
  }

  Krb5Context context;
  krb5_ccache cache = nullptr;
};

Tickets::Tickets(std::string source)
    : source(std::move(source)), memory_(std::make_unique<Memory>()) {
  cache_name = fmt::format("MEMORY:{}", krb5().krb5_cc_get_name(memory_->context, memory_->cache));
}

Tickets::~Tickets() = default;

Tickets::Pointer Tickets::from_cache(const std::string& name, const std::string& preferred) {
  auto tickets = std::make_shared<Tickets>("");
  auto& [context, memory] = *tickets->memory_;
  const char* const usual = krb5().krb5_cc_default_name(context);
  const std::string chosen = name.empty() && usual != nullptr ? usual : name;
  tickets->source = "the ticket cache " + chosen;
  const auto cache = open_preferring(context, chosen, preferred);
  const auto require = [&](krb5_error_code code) {
    if (code == KRB5_FCC_NOFILE || code == KRB5_CC_NOTFOUND) {
      fail(ErrorCode::authentication,
           "no Kerberos ticket in {}: run kinit, or give --principal with --keytab", chosen);
    }
    context.check(code, tickets->source);
  };

  krb5_principal found = nullptr;
  require(krb5().krb5_cc_get_principal(context, cache.get(), &found));
  const auto client = context.own(found, krb5().krb5_free_principal);
  tickets->principal = context.unparse(found);
  require(krb5().krb5_cc_initialize(context, memory, found));
  require(krb5().krb5_cc_copy_creds(context, cache.get(), memory));

  const auto granter = context.parse(
      fmt::format("krbtgt/{0}@{0}", std::string_view(found->realm.data, found->realm.length)));
  krb5_creds wanted{.client = found, .server = granter.get()};
  krb5_creds ticket{};
  require(krb5().krb5_cc_retrieve_cred(context, memory, 0, &wanted, &ticket));
  Memory::describe(*tickets, *context.own(&ticket, krb5().krb5_free_cred_contents));
  return tickets;
}

Tickets::Pointer Tickets::from_keytab(const std::string& principal, const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) {
    throw Error(ErrorCode::authentication, system_error(errno, "the keytab " + path).message());
  }
  const auto get = [&](const Krb5Context& context, krb5_principal client, krb5_creds* ticket) {
    krb5_keytab keytab = nullptr;
    context.check(krb5().krb5_kt_resolve(context, ("FILE:" + path).c_str(), &keytab), path);
    const auto owner = context.own(keytab, krb5().krb5_kt_close);
    const std::string name = context.unparse(client);
    require_key(context, keytab, path, name);
    return unless_refused(
        krb5().krb5_get_init_creds_keytab(context, ticket, client, keytab, 0, nullptr, nullptr),
        fmt::format(
            "the keytab {} is out of date: the KDC has another key for {}; get a new keytab", path,
            name));
  };
  return Memory::issue(principal, "the keytab " + path, get);
}

Tickets::Pointer Tickets::from_password(const std::string& principal, const std::string& password) {
  const auto get = [&](const Krb5Context& context, krb5_principal client, krb5_creds* ticket) {
    return unless_refused(
        krb5().krb5_get_init_creds_password(context, ticket, client, password.c_str(), nullptr,
                                            nullptr, 0, nullptr, nullptr),
        fmt::format("the password is wrong for {}", context.unparse(client)));
  };
  return Memory::issue(principal, "a password", get);
}

Tickets::Pointer Tickets::renewed() const {
  const auto get = [&](const Krb5Context& context, krb5_principal client, krb5_creds* ticket) {
    return krb5().krb5_get_renewed_creds(context, ticket, client,
                                         open_cache(context, cache_name).get(), nullptr);
  };
  return Memory::issue(principal, source, get);
}

std::string default_realm() {
  const Krb5Context context;
  char* realm = nullptr;
  if (krb5().krb5_get_default_realm(context, &realm) != 0) return {};
  return context.own(realm, krb5().krb5_free_default_realm).get();
}

std::string realm_of_host(const std::string& host) {
  const Krb5Context context;
  char** realms = nullptr;
  if (krb5().krb5_get_host_realm(context, host.c_str(), &realms) != 0) return default_realm();
  const auto owner = context.own(realms, krb5().krb5_free_host_realm);
  return realms[0] == nullptr || *realms[0] == '\0' ? default_realm() : realms[0];
}

std::string full_principal(const std::string& name) {
  const Krb5Context context;
  return context.unparse(context.parse(name).get());
}

}  // namespace howdah::hadoop
