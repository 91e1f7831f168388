#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <utility>

#include "base/future.h"

namespace howdah {

/// Keeps a bounded number of calls in flight, and hands their results to `take` in the order the
/// calls were added, on the caller's thread. `Subject` is whatever a call is about.
template <class Subject, class T>
class CallWindow {
 public:
  using Take = std::function<void(Subject&, Result<T>)>;

  CallWindow(std::size_t size, Take take) : size_(size), take_(std::move(take)) {}

  [[nodiscard]] bool empty() const { return calls_.empty(); }

  /// Adds a call that has been started, and waits until there is room for another.
  void add(Subject subject, Future<T> call) {
    calls_.emplace_back(std::move(subject), std::move(call));
    while (!empty() && (calls_.size() >= size_ || calls_.front().second.ready())) take_oldest();
  }

  void drain() {
    while (!empty()) take_oldest();
  }

  /// Runs `add_calls`, then drains. For calls that change something: whatever is thrown meanwhile,
  /// cancellation included, `take` first hears how each call ended, or `outcome_unknown`.
  void run(const std::function<void()>& add_calls) {
    try {
      add_calls();
      drain();
    } catch (...) {
      settle();
      throw;
    }
  }

 private:
  void take_oldest() { give(calls_.front().second.result()); }

  void give(Result<T> result) {
    Subject subject = std::move(calls_.front().first);
    calls_.pop_front();
    take_(subject, std::move(result));
  }

  void settle() {
    const CleanupScope cleanup;
    while (!empty()) {
      Result<Result<T>> ended = attempt([&] { return calls_.front().second.result(); });
      if (!ended) {
        ended = Result<T>(std::unexpect, ErrorCode::outcome_unknown,
                          "cancelled before the server answered");
      }
      // The first error is the one that is thrown.
      std::ignore = attempt([&] { give(*std::move(ended)); });
    }
  }

  std::size_t size_;
  Take take_;
  std::deque<std::pair<Subject, Future<T>>> calls_;
};

}  // namespace howdah
