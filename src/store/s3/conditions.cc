#include "store/s3/conditions.h"

#include <utility>

#include "base/backoff.h"
#include "store/object/aside.h"
#include "store/object/session.h"
#include "store/s3/replies.h"
#include "store/s3/writes.h"

namespace howdah::s3 {
namespace {

using object::Fault;
using object::Reply;

bool is_refusal(const object::Failure& failure) {
  return failure.fault == Fault::final && failure.error.code() != ErrorCode::cancelled;
}

/// Tries one step for a moment. Were the whole test repeated instead, it might never get through.
template <class Step>
std::invoke_result_t<Step> persist(const Step& step) {
  using namespace std::chrono_literals;
  // The pauses alone do not bound it: at a silent server, each try takes a whole time-out.
  const Deadline end = Clock::now() + 1s;
  for (Backoff pauses(1ms, 200ms, 1s);;) {
    auto reply = step();
    if (reply || reply.error().fault == Fault::final || Clock::now() >= end ||
        !attempt([&] { return pauses.sleep(); }).value_or(false)) {
      return reply;
    }
  }
}

}  // namespace

void Conditions::require(const std::string& key, const object::Condition& condition, Way way) {
  const Settings& settings = client_->settings();
  const bool is_relied_on = condition.absent || !condition.version.empty();
  if (!is_relied_on || !settings.checks_conditions) return;
  if (is_honoured(key, condition.absent, way).value_or(true)) return;
  fail(ErrorCode::configuration,
       "the server does not honour {}, so writers could overwrite each other; {}, or if nothing "
       "else writes there, set howdah.s3.check.conditions=false",
       !condition.absent ? "If-Match"
       : settings.oss    ? "x-oss-forbid-overwrite"
                         : "If-None-Match",
       settings.oss ? "use a bucket without versioning" : "upgrade it");
}

std::optional<bool> Conditions::is_honoured(const std::string& key, bool absent, Way way) {
  Finding& finding = findings_.at(std::to_underlying(way)).at(absent ? 1 : 0);
  std::unique_lock lock(mutex_);
  // Only the first test is waited for. If that finds nothing, each write makes its own.
  const bool is_first = !std::exchange(finding.was_begun, true);
  if (!is_first) wait(tested_, lock, [&] { return finding.has_ended; });
  if (finding.is_honoured) return finding.is_honoured;
  lock.unlock();
  const Reply<std::optional<bool>> found = Client::guarded(
      [&] { return client_->is_at_amazon() ? std::optional(true) : test(key, absent, way); });
  lock.lock();
  finding.has_ended = true;
  if (found && *found) finding.is_honoured = *found;
  tested_.notify_all();
  if (!found) fail_before_write(found.error());
  return *found;
}

std::optional<bool> Conditions::test(const std::string& key, bool absent, Way way) {
  const std::string trial = object::Aside(key).key("condition");
  const CleanupScope until_removed(object::change_grace);
  const Reply<std::string> made = persist([&] { return put(trial, {}); });
  if (!made && is_refusal(made.error())) return std::nullopt;
  const object::Condition untrue{.absent = absent, .version = std::string(absent ? 0 : 32, '0')};
  Reply<std::string> written =
      made.and_then([&](const auto&) { return write(trial, untrue, way); });
  // Had somebody just deleted the object, any server would have taken the first.
  if (written) written = write(trial, untrue, way);
  std::ignore = persist([&] {
    return Client::guarded([&] { client_->send({.method = "DELETE", .key = trial}).finish(); });
  });
  if (written || written.error().error.code() == ErrorCode::unsupported) return false;
  if (written.error().error.code() == ErrorCode::changed) return true;
  if (is_refusal(written.error())) return std::nullopt;
  throw cloud::Failed(written.error());
}

Reply<std::string> Conditions::put(const std::string& key, const object::Condition& condition) {
  return Client::guarded([&] { return put_object(*client_, key, {}, {.condition = condition}); });
}

Reply<std::string> Conditions::write(const std::string& key, const object::Condition& condition,
                                     Way way) {
  if (way == Way::whole) return persist([&] { return put(key, condition); });
  const auto started = persist([&] {
    return Client::guarded(
        [&] { return start_upload(*client_, key, {.condition = condition}, nullptr); });
  });
  if (!started) return std::unexpected(started.error());
  object::Upload& upload = **started;
  Reply<std::string> version =
      persist([&] { return upload.put_part({.bytes = "-", .last = true}); }).and_then([&] {
        return persist([&] { return upload.complete(); });
      });
  if (!version) std::ignore = persist([&] { return upload.abort(); });
  return version;
}

}  // namespace howdah::s3
