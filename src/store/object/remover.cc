#include "store/object/remover.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "base/call_window.h"
#include "store/batch_removal.h"
#include "store/object/keys.h"

namespace howdah::object {

Remover::Remover(Session& session)
    : session_(&session), pool_(make_lasting_pool(session.settings().concurrency)) {}

Future<void> Remover::start(Removal removal) {
  Promise<void> done;
  Future<void> future = done.future();
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(
      {.removal = std::move(removal), .caller = current_stop_token(), .done = std::move(done)});
  if (senders_ < max_senders_) {
    ++senders_;
    std::ignore = pool_->submit([this] { drain(); });
  }
  return future;
}

void Remover::drain() {
  const Result<Traits> traits = attempt([&] { return session_->bucket().traits(); });
  for (std::vector<Waiting> batch; !(batch = take_batch(traits ? traits->max_batch : 1)).empty();) {
    const Result<void> sent = attempt([&] { send(batch); });
    if (sent) continue;
    for (Waiting& each : batch) finish(each, sent.error());
  }
}

/// Empty once this sender is to end.
std::vector<Remover::Waiting> Remover::take_batch(std::size_t most) {
  const std::scoped_lock lock(mutex_);
  max_senders_ =
      std::clamp<std::size_t>(BatchRemoval::window / most, 1, session_->settings().concurrency);
  std::vector<Waiting> batch;
  for (; !waiting_.empty() && batch.size() < most; waiting_.pop_front()) {
    batch.push_back(std::move(waiting_.front()));
  }
  if (batch.empty()) --senders_;
  if (!waiting_.empty() && senders_ < max_senders_) {
    ++senders_;
    std::ignore = pool_->submit([this] { drain(); });
  }
  return batch;
}

/// What is left in `batch` when this throws has no outcome yet.
void Remover::send(std::vector<Waiting>& batch) {
  for (Attempts attempts(session_->settings());;) {
    std::vector<Removal> keys;
    for (Waiting& each : std::exchange(batch, {})) {
      if (each.caller.stop_requested()) {
        finish(each, Error(ErrorCode::cancelled, "cancelled"));
      } else {
        keys.push_back(each.removal);
        batch.push_back(std::move(each));
      }
    }
    if (batch.empty()) return;
    throw_if_cancelled();
    const Reply<std::vector<Reply<void>>> reply = session_->bucket().remove(keys);
    if (reply && reply->size() != keys.size()) fail(ErrorCode::protocol, "outcomes are missing");
    std::optional<Failure> passing;
    std::size_t index = 0;
    for (Waiting& each : std::exchange(batch, {})) {
      const Reply<void> outcome = reply ? (*reply)[index++] : std::unexpected(reply.error());
      if (outcome || (reply && outcome.error().error.code() == ErrorCode::not_found)) {
        each.done.set({});
      } else if (outcome.error().fault == Fault::final) {
        finish(each, outcome.error().error);
      } else {
        passing = outcome.error();
        each.unanswered = each.unanswered || passing->fault == Fault::maybe_applied;
        batch.push_back(std::move(each));
      }
    }
    if (passing && !attempts.again_after(*passing)) throw Error(passing->error);
  }
}

void Remover::finish(Waiting& waiting, const Error& error) {
  const std::string& key = waiting.removal.key;
  waiting.done.set(std::unexpected(
      waiting.unanswered
          ? session_->error(ErrorCode::outcome_unknown, key,
                            error.message() + "; whether it was removed is not known")
          : error.about(session_->url(key))));
}

void Remover::remove_directory(const std::string& key, bool recursive) {
  if (key.empty()) throw session_->error(ErrorCode::invalid_path, key, "is a whole bucket");
  if (Hierarchy* const hierarchy = session_->hierarchy()) {
    return remove_real_directory(*hierarchy, key, recursive);
  }
  bool had_keys = false;
  if (recursive) {
    had_keys = remove_contents(key);
  } else {
    const Listing inside = session_->first_keys(prefix_of(key), 2);
    had_keys = !is_empty(inside);
    if (!inside.prefixes.empty() || (had_keys && inside.objects.back().key != prefix_of(key))) {
      throw session_->error(ErrorCode::not_empty, key, "is a directory that is not empty");
    }
    if (had_keys) start({.key = prefix_of(key)}).get();
  }
  const CleanupScope finishing(change_grace);
  if (!remove_markers(key, had_keys) && !had_keys) throw session_->missing(key);
}

void Remover::remove_real_directory(Hierarchy& hierarchy, const std::string& key, bool recursive) {
  bool unanswered = false;
  const Result<void> removed = attempt([&] {
    unwrap(session_->repeat(key, [&] {
      const CleanupScope until_answered(change_grace);
      Reply<void> reply = hierarchy.remove_directory(key, recursive);
      unanswered = unanswered || (!reply && (reply.error().fault == Fault::maybe_applied ||
                                             reply.error().error.code() == ErrorCode::cancelled));
      return reply;
    }));
  });
  if (removed || !unanswered) return unwrap(removed);
  if (failed_with(removed, ErrorCode::not_found)) return;
  throw session_->error(ErrorCode::outcome_unknown, key,
                        removed.error().message() + "; whether it was removed is not known");
}

/// Returns whether there were any. One key's failure does not save the others.
bool Remover::remove_contents(const std::string& key) {
  ListRequest request{
      .prefix = prefix_of(key), .delimited = false, .max_keys = session_->settings().page_size};
  bool begun = false;
  std::optional<Error> first;
  CallWindow<std::monostate, void> calls(2 * request.max_keys, [&](auto, Result<void> removed) {
    begun = begun || removed || failed_with(removed, ErrorCode::outcome_unknown);
    if (removed) return;
    if (!first) first = removed.error();
    if (removed.error().code() != ErrorCode::permission_denied) throw Error(removed.error());
  });
  const Result<void> ran = attempt([&] {
    calls.run([&] {
      do {
        Listing page = session_->list(request);
        for (Object& object : page.objects) {
          // In a URL, a ".." could lead outside.
          if (object.key.starts_with(request.prefix) && is_path(object.key)) {
            calls.add({}, start({.key = std::move(object.key)}));
          } else if (!first) {
            first = stray_key(*session_, key, object.key);
          }
        }
        request.token = std::move(page.next_token);
      } while (!request.token.empty());
    });
  });
  if (!ran) first = ran.error();
  if (!first) return begun;
  if (!begun) throw Error(*first);
  // `cancelled` and a lost connection would say that nothing was changed.
  const bool sounds_harmless = first->lost_connection() || first->code() == ErrorCode::cancelled;
  throw session_->error(sounds_harmless ? ErrorCode::outcome_unknown : first->code(), key,
                        "only partly deleted: " + first->message());
}

/// Those beside the directory. Returns whether there were any.
bool Remover::remove_markers(const std::string& key, bool had_keys) {
  bool found = false;
  for (const std::string& name : {key, key + std::string(old_marker_suffix)}) {
    const auto object = attempt([&] { return session_->head(name); });
    if (failed_with(object, ErrorCode::permission_denied) ||
        failed_with(object, ErrorCode::invalid_path)) {
      continue;
    }
    const std::optional<Object> marker = unwrap(object);
    if (!marker) continue;
    if (marker->is_directory || (marker->size == 0 && (had_keys || name != key))) {
      start({.key = name, .version = marker->version}).get();
      found = true;
    }
  }
  return found;
}

}  // namespace howdah::object
