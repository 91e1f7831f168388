#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "base/future.h"

namespace howdah {

/// The same call, but it ends as `cancelled` as soon as this thread is. For a call that changes
/// nothing, at the head of a chain whose end is waited for even after cancellation.
template <class T>
Future<T> give_up_on_cancel(Future<T> call) {
  if (call.ready()) return call;
  struct Race {
    Promise<T> promise;
    std::atomic_flag decided;
    /// Last, since its destructor waits for a callback that is running.
    std::optional<std::stop_callback<std::function<void()>>> on_cancel;

    void finish(Result<T> result) {
      if (!decided.test_and_set()) promise.set(std::move(result));
    }
  };
  const auto race = std::make_shared<Race>();
  Future<T> first = race->promise.future();
  race->on_cancel.emplace(current_stop_token(), [waiting = race.get()] {
    waiting->finish(std::unexpected(Error(ErrorCode::cancelled, "cancelled")));
  });
  call.then([race](Result<T> result) { race->finish(std::move(result)); });
  return first;
}

}  // namespace howdah
