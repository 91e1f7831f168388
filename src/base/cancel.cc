#include "base/cancel.h"

#include <utility>

#include "base/cancel_slot.h"
#include "base/error.h"

namespace howdah {
namespace {

std::stop_token& own_token() {
  thread_local std::stop_token token;
  return token;
}

CancelSlot current_token = own_token;

/// Returns false if `token` stopped before the time was up.
bool sleep_unless_stopped(const std::stop_token& token, Clock::duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, token, duration, [] { return false; });
  return !token.stop_requested();
}

}  // namespace

CancelSlot cancel_slot() { return current_token; }

void adopt_cancel_slot(CancelSlot slot) { current_token = slot; }

CancelScope::CancelScope(std::stop_token token)
    : outer_(std::exchange(current_token(), std::move(token))) {}

CancelScope::~CancelScope() { current_token() = std::move(outer_); }

const std::stop_token& current_stop_token() { return current_token(); }

void throw_cancelled() { throw Error(ErrorCode::cancelled, "cancelled"); }

void throw_if_cancelled() {
  if (current_token().stop_requested()) throw_cancelled();
}

void sleep_for(Clock::duration duration) {
  if (!sleep_unless_stopped(current_token(), duration)) throw_cancelled();
}

void CleanupScope::StartTimer::operator()() const {
  scope->timer_ = std::jthread([*this](const std::stop_token& scope_ended) {
    if (sleep_unless_stopped(scope_ended, grace)) scope->delayed_.request_stop();
  });
}

CleanupScope::CleanupScope(Duration grace)
    : on_cancel_(current_token(), StartTimer{.scope = this, .grace = grace}),
      scope_(delayed_.get_token()) {}

}  // namespace howdah
