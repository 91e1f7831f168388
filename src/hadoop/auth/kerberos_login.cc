#include "hadoop/auth/kerberos_login.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "base/time.h"
#include "hadoop/auth/kdc_deadline.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

Tickets::Time now() { return std::chrono::system_clock::now(); }

/// Early enough to try several times.
Tickets::Time refresh_time(const Tickets& tickets) {
  return tickets.expires - ((tickets.expires - tickets.starts) / 3);
}

bool has_secret(const KerberosSource& source) {
  return !source.keytab.empty() || !source.password.empty();
}

/// The part that blocks on the library. Threads that were left behind may still be using it.
class Holder {
 public:
  explicit Holder(KerberosSource source) : source_(std::move(source)) {}

  std::string principal() {
    if (has_secret(source_)) return full_principal(source_.principal);
    const std::scoped_lock lock(mutex_);
    if (!tickets_) tickets_ = read_cache();
    return tickets_->principal;
  }

  Tickets::Pointer valid() {
    const std::scoped_lock lock(mutex_);
    if (!tickets_ || now() >= refresh_time(*tickets_)) {
      // While the old ticket lasts, a KDC that is away does no harm.
      auto refreshed = attempt([this] { refresh(); });
      if (!tickets_ || now() >= tickets_->expires) unwrap(std::move(refreshed));
    }
    if (now() >= tickets_->expires) {
      fail(ErrorCode::authentication,
           "the Kerberos ticket of {} in {} expired at {}: run kinit, or give --principal with "
           "--keytab",
           tickets_->principal, tickets_->source,
           iso_time(std::chrono::floor<Duration>(tickets_->expires)));
    }
    return tickets_;
  }

 private:
  void refresh() {
    if (has_secret(source_)) return log_in();
    const auto cached = attempt([this] { return read_cache(); });
    if (cached && (!tickets_ || (*cached)->expires > tickets_->expires)) {
      tickets_ = *cached;
    } else if (tickets_ && now() < tickets_->expires &&
               tickets_->expires < tickets_->renewable_until) {
      tickets_ = tickets_->renewed();
    } else if (!cached) {
      throw Error(cached.error());
    }
  }

  /// Each refusal counts towards locking the account. Only a keytab can have changed since one.
  void log_in() {
    if (refusal_ && Clock::now() < refused_until_) throw Error(*refusal_);
    auto issued = attempt([this] {
      return source_.keytab.empty() ? Tickets::from_password(source_.principal, source_.password)
                                    : Tickets::from_keytab(source_.principal, source_.keytab);
    });
    if (!issued && issued.error().remote_type() == wrong_secret) {
      refusal_ = issued.error();
      refused_until_ = source_.keytab.empty() ? no_deadline : Clock::now() + 1min;
    }
    tickets_ = unwrap(std::move(issued));
  }

  /// A later kinit as someone else does not change who this is.
  [[nodiscard]] Tickets::Pointer read_cache() const {
    std::string wanted = tickets_ ? tickets_->principal : source_.principal;
    if (!wanted.empty()) wanted = full_principal(wanted);
    Tickets::Pointer cached = Tickets::from_cache(source_.cache, wanted);
    if (!wanted.empty() && cached->principal != wanted) {
      fail(ErrorCode::authentication,
           "{} holds a ticket of {}, not of {}: run kinit, or add --keytab or --password-file",
           cached->source, cached->principal, wanted);
    }
    return cached;
  }

  const KerberosSource source_;
  std::mutex mutex_;
  Tickets::Pointer tickets_;
  std::optional<Error> refusal_;
  Deadline refused_until_;
};

}  // namespace

class KerberosLogin::Keeper {
 public:
  explicit Keeper(const KerberosSource& source)
      : holder_(std::make_shared<Holder>(source)), has_secret_(has_secret(source)) {}

  std::string principal() {
    return with_kdc_deadline([holder = holder_] { return holder->principal(); });
  }

  Tickets::Pointer tickets() {
    Tickets::Pointer tickets = valid();
    // A secret gives a new ticket at any time; without one, the ticket must not be left to expire.
    if (!has_secret_ && tickets->expires < tickets->renewable_until) {
      std::call_once(renewing_, [&] {
        renewer_ = std::jthread([this, tickets](const std::stop_token& stop) {
          const CancelScope scope(stop);
          std::ignore = attempt([&] { renew_in_time(tickets); });
        });
      });
    }
    return tickets;
  }

 private:
  Tickets::Pointer valid() {
    return with_kdc_deadline([holder = holder_] { return holder->valid(); });
  }

  void renew_in_time(Tickets::Pointer tickets) {
    while (true) {
      const Clock::duration after_failure = (tickets->expires - now()) / 4;
      sleep_for(std::max<Clock::duration>(
          {refresh_time(*tickets) - now(), after_failure, std::chrono::milliseconds(500)}));
      tickets = attempt([this] { return valid(); }).value_or(tickets);
      if (now() >= tickets->expires) return;
    }
  }

  std::shared_ptr<Holder> holder_;
  bool has_secret_;
  std::once_flag renewing_;
  std::jthread renewer_;
};

KerberosLogin::KerberosLogin(KerberosSource source) : source_(std::move(source)) {}

KerberosLogin::~KerberosLogin() = default;

std::string KerberosLogin::principal() { return keeper_.get(source_).principal(); }

Tickets::Pointer KerberosLogin::tickets() { return keeper_.get(source_).tickets(); }

}  // namespace howdah::hadoop
