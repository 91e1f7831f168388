// Cancellation is ambient: each thread has a current token, every wait in howdah goes through the
// functions here, and worker pools hand the token on to their tasks.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "howdah/cancel.h"

namespace howdah {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
using Duration = std::chrono::milliseconds;
inline constexpr Deadline no_deadline = Deadline::max();

const std::stop_token& current_stop_token();

[[noreturn]] void throw_cancelled();

void throw_if_cancelled();

/// Sleeps; throws if cancelled meanwhile.
void sleep_for(Clock::duration duration);

/// Waits until `done()`; throws if cancelled first.
template <class Predicate>
void wait(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
          Predicate done) {
  if (!changed.wait(lock, current_stop_token(), done)) throw_cancelled();
}

/// Waits until `done()`, and returns false if the deadline came first; throws if cancelled.
template <class Predicate>
bool wait_until(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                Deadline deadline, Predicate done) {
  if (changed.wait_until(lock, current_stop_token(), deadline, done)) return true;
  throw_if_cancelled();
  return false;
}

/// Lets clean-up finish although the thread is cancelled: inside the scope, cancellation arrives
/// `grace` late. Use it to remove temporary files and to learn how calls in flight ended.
class CleanupScope {
 public:
  explicit CleanupScope(Duration grace = std::chrono::seconds(5));

 private:
  struct StartTimer {
    CleanupScope* scope;
    Duration grace;
    void operator()() const;
  };

  std::stop_source delayed_;
  std::jthread timer_;
  std::stop_callback<StartTimer> on_cancel_;
  CancelScope scope_;
};

}  // namespace howdah
