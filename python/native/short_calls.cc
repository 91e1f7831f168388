#include "short_calls.h"

#include <chrono>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "base/cancel.h"

namespace howdah::python {
namespace {

using namespace std::chrono_literals;

constexpr auto quick = 5ms;
constexpr auto too_long = 50ms;

/// Cancels a call of the main thread that takes too long. It looks now and then for as long as
/// calls keep coming, so a call need not wake it.
class Watch {
 public:
  std::stop_token begin() {
    const std::scoped_lock lock(mutex_);
    if (stop_.stop_requested()) stop_ = std::stop_source();
    if (!is_watching_) std::thread([this] { watch(); }).detach();
    is_watching_ = is_in_call_ = true;
    begun_ = Clock::now();
    return stop_.get_token();
  }

  void end() {
    const std::scoped_lock lock(mutex_);
    is_in_call_ = false;
  }

 private:
  void watch() {
    while (true) {
      std::this_thread::sleep_for(too_long / 2);
      const std::scoped_lock lock(mutex_);
      if (Clock::now() - begun_ < too_long) continue;
      if (is_in_call_) stop_.request_stop();
      is_watching_ = false;
      return;
    }
  }

  std::mutex mutex_;
  std::stop_source stop_;
  Deadline begun_;
  bool is_in_call_ = false;
  bool is_watching_ = false;
};

/// None if it took too long.
std::optional<Result<void>> try_here(const std::function<void()>& work) {
  // Never destroyed, since its thread may outlast Python.
  static auto* const watches = new PerProcess<Watch>();
  Watch& watch = watches->get();
  const WithoutGil released;
  const CancelScope scope(watch.begin());
  Result<void> done = attempt(work);
  watch.end();
  if (!done && current_stop_token().stop_requested()) return std::nullopt;
  return done;
}

}  // namespace

void ShortCalls::run(const std::function<void()>& work) {
  if (!is_main_thread()) return run_blocking(work);
  const Deadline start = Clock::now();
  std::optional<Result<void>> done =
      std::exchange(was_quick_, false) ? try_here(work) : std::nullopt;
  if (!done) run_blocking([&] { done = attempt(work); });
  was_quick_ = Clock::now() - start < quick;
  unwrap(done.value_or(Result<void>()));
}

}  // namespace howdah::python
