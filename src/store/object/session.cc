#include "store/object/session.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/log.h"

namespace howdah::object {
namespace {

using namespace std::chrono_literals;

/// Among a cloud store's many servers one always fails, so this much is no lost connection yet.
constexpr unsigned quick_attempts = 4;
constexpr Duration first_pause = 25ms;
constexpr Duration longest_pause = 5s;
constexpr Duration longest_asked_pause = 60s;

}  // namespace

Attempts::Attempts(const Settings& settings)
    : settings_(&settings), throttled_(first_pause, longest_pause, settings.patience) {}

bool Attempts::again_after(const Failure& failure) {
  throw_if_cancelled();
  if (failure.fault == Fault::final) return false;
  log_line("a request failed, and may be retried: {}", failure.error.message());
  if (failure.fault == Fault::throttled) {
    const auto own = throttled_.next();
    const Clock::duration left = settings_->patience - paused_;
    if (!own || left <= 0s) return false;
    const Clock::duration asked = std::min(failure.retry_after, longest_asked_pause);
    const Clock::duration pause = std::min(std::max(*own, asked), left);
    paused_ += pause;
    sleep_for(pause);
    return true;
  }
  if (failure.error.code() != ErrorCode::timeout && quick_ < quick_attempts) {
    sleep_for(with_jitter(first_pause * (1U << quick_++)));
    return true;
  }
  if (!failure.error.lost_connection() || asked_for_ >= settings_->retries) return false;
  ++asked_for_;
  sleep_for(settings_->retry_interval);
  return true;
}

std::unique_ptr<WorkerPool> make_lasting_pool(std::size_t threads) {
  const CancelScope never_cancelled({});
  return std::make_unique<WorkerPool>(threads);
}

Session::Session(Settings settings, Connect connect)
    : settings_(std::move(settings)),
      connect_(std::move(connect)),
      owned_pool_(make_lasting_pool(settings_.concurrency)) {}

std::string Session::url(std::string_view key) const {
  return fmt::format("{}/{}", settings_.prefix, key);
}

Error Session::error(ErrorCode code, std::string_view key, std::string_view cause) const {
  return make_error(code, "{}: {}", url(key), cause);
}

Error Session::missing(std::string_view key) const {
  return error(ErrorCode::not_found, key, "no such file or directory");
}

Bucket& Session::bucket() {
  const std::scoped_lock lock(mutex_);
  if (!bucket_) {
    bucket_ = unwrap(attempt(connect_).transform_error(
        [&](const Error& error) { return error.about(url("")); }));
  }
  return *bucket_;
}

Hierarchy* Session::hierarchy() {
  if (const std::scoped_lock lock(mutex_); hierarchy_) return *hierarchy_;
  Hierarchy* const found = unwrap(repeat("", [&] { return bucket().hierarchy(); }));
  const std::scoped_lock lock(mutex_);
  hierarchy_ = found;
  return found;
}

Written Session::write(const std::string& key, std::string_view stamp,
                       const std::function<Reply<std::string>()>& request) {
  bool unanswered = false;
  bool repeated = false;
  std::optional<Object> found;
  Result<std::string> version = attempt([&] {
    for (Attempts attempts(settings_);; repeated = true) {
      throw_if_cancelled();
      std::optional<CleanupScope> until_settled(std::in_place, change_grace);
      Reply<std::string> reply = request();
      if (reply) return *std::move(reply);
      const Failure& failure = reply.error();
      unanswered = unanswered || failure.fault == Fault::maybe_applied ||
                   failure.error.code() == ErrorCode::cancelled;
      // A refusal may answer a second sending: libcurl itself makes one when a connection that it
      // has used before is closed without a reply.
      const bool may_be_echo = repeated || failure.error.code() == ErrorCode::changed ||
                               failure.error.code() == ErrorCode::not_found;
      if (failure.fault == Fault::maybe_applied || (may_be_echo && failure.fault == Fault::final)) {
        const auto now = attempt([&] { return head(key); });
        if (now && *now && (*now)->stamp.contains(stamp)) return found.emplace(**now).version;
        const bool may_not_look = !repeated && failed_with(now, ErrorCode::permission_denied);
        if (!now && failure.fault == Fault::final && !may_not_look) {
          unanswered = true;
          throw Error(now.error());
        }
      }
      until_settled.reset();
      if (!attempts.again_after(failure)) throw failure.error.about(url(key));
    }
  });
  if (!version && unanswered && version.error().code() != ErrorCode::changed) {
    version = std::unexpected(make_error(ErrorCode::outcome_unknown,
                                         "{}; whether {} was written is not known",
                                         version.error().message(), url(key)));
  }
  return {.version = std::move(version), .found = std::move(found)};
}

std::optional<Object> Session::head(const std::string& key) {
  Result<Object> object = repeat(key, [&] { return bucket().head(key); });
  if (failed_with(object, ErrorCode::not_found)) return std::nullopt;
  return unwrap(std::move(object));
}

Listing Session::list(const ListRequest& request) {
  std::string_view key = request.prefix;
  if (key.ends_with('/')) key.remove_suffix(1);
  Result<Listing> listing = repeat(key, [&] { return bucket().list(request); });
  if (failed_with(listing, ErrorCode::not_found) && !key.empty() && hierarchy() != nullptr) {
    return {};
  }
  if (listing && !listing->next_token.empty() && listing->next_token == request.token) {
    throw error(ErrorCode::protocol, key, "the server gives the same page again and again");
  }
  return unwrap(std::move(listing));
}

Listing Session::first_keys(const std::string& prefix, std::size_t count) {
  Listing found;
  do {
    Listing page = list({.prefix = prefix, .max_keys = count, .token = found.next_token});
    std::ranges::move(page.objects, std::back_inserter(found.objects));
    std::ranges::move(page.prefixes, std::back_inserter(found.prefixes));
    found.next_token = std::move(page.next_token);
  } while (!found.next_token.empty() && found.objects.size() + found.prefixes.size() < count);
  return found;
}

}  // namespace howdah::object
