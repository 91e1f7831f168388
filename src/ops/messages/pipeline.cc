#include "ops/messages/pipeline.h"

#include <utility>

namespace howdah {
namespace {

constexpr std::size_t max_pending_bytes = std::size_t{16} << 20U;

}  // namespace

void MessagePipeline::run_each(const std::function<void(const Message&)>& handle) {
  run(1, [&](const Message& message) {
    handle(message);
    return Future<Reply>();
  });
}

void MessagePipeline::run(std::size_t window, const Start& start) {
  try {
    read_all(window, start);
    drain();
  } catch (...) {
    std::ignore = attempt([this] { settle(); });
    throw;
  }
  router_->finish();
}

void MessagePipeline::read_all(std::size_t window, const Start& start) {
  while (true) {
    report_finished();
    while (!pending_.empty() && (pending_.size() >= window || pending_bytes_ > max_pending_bytes)) {
      router_->flush();
      report_oldest();
    }
    const bool failing = router_->stops_on_error() && signals_->failed;
    if (failing || router_->stopped() || input_->ended()) return;
    throw_if_cancelled();
    if (const std::optional<std::string_view> line = input_->next()) {
      begin(*line, start);
    } else {
      router_->flush();
      input_->fill(no_deadline, &signals_->finished);
    }
  }
}

void MessagePipeline::begin(std::string_view line, const Start& start) {
  Message message;
  const Result<bool> read =
      read_message(message, router_->with_headers(line), input_->line_number());
  if (read && !*read) return;
  Result<Future<Reply>> call = attempt([&] {
    unwrap(read);
    if (!is_passed_on(message)) return start(message);
    return Future<Reply>(Reply([this](const Message& same) { router_->pass_on(same); }));
  });
  if (failed_with(call, ErrorCode::cancelled)) throw_cancelled();
  if (!call) call = Future<Reply>(std::unexpected(call.error()));
  if (!call->valid()) {
    router_->done(message);
    return router_->handled();
  }
  pending_bytes_ += message.json().size();
  pending_.push_back({.message = std::move(message), .reply = watch(*std::move(call))});
}

/// The same call, which on finishing wakes the wait for input.
Future<MessagePipeline::Reply> MessagePipeline::watch(Future<Reply> call) {
  Promise<Reply> promise;
  Future<Reply> watched = promise.future();
  call.then([promise = std::move(promise), signals = signals_](Result<Reply> reply) mutable {
    if (!reply && !failed_with(reply, ErrorCode::not_found)) signals->failed = true;
    promise.set(std::move(reply));
    signals->finished.wake();
  });
  return watched;
}

void MessagePipeline::report_oldest() {
  Result<Reply> reply = pending_.front().reply.result();
  const Message message = std::move(pending_.front().message);
  pending_.pop_front();
  pending_bytes_ -= message.json().size();
  const Result<void> printed = attempt([&] { unwrap(std::move(reply))(message); });
  if (failed_with(printed, ErrorCode::cancelled)) {
    if (settling_) return;
    throw_cancelled();
  }
  printed ? router_->done(message) : router_->route(message, printed.error());
  router_->handled();
}

void MessagePipeline::report_finished() {
  while (!pending_.empty() && pending_.front().reply.ready()) report_oldest();
}

void MessagePipeline::drain() {
  while (!pending_.empty()) {
    router_->flush();
    report_oldest();
    report_finished();
  }
}

/// After an error or cancellation: reports how the calls in flight end, or that it is not known.
void MessagePipeline::settle() {
  settling_ = true;
  const CleanupScope cleanup;
  while (!pending_.empty()) {
    const std::size_t before = pending_.size();
    if (attempt([this] { report_oldest(); }) || pending_.size() < before) continue;
    router_->fail(pending_.front().message,
                  Error(ErrorCode::outcome_unknown, "cancelled before the server answered"));
    pending_.pop_front();
  }
  router_->flush();
}

}  // namespace howdah
