#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/future.h"

namespace howdah {

/// A server's answer that is asked for once and then kept. A failure is not kept. Thread-safe.
template <class T>
class Remembered {
 public:
  /// Waits for the answer, calling `ask()` for its Future unless it is known or on its way.
  template <class Ask>
  const T& get(Ask ask) {
    std::unique_lock lock(state_->mutex);
    if (!state_->asking && !state_->answer) {
      state_->asking = true;
      lock.unlock();
      // The answer serves every thread, so this one's cancellation must not withdraw the question.
      const CancelScope shared({});
      Result<Future<T>> asked = attempt(ask);
      (asked ? *std::move(asked) : Future<T>(std::unexpected(asked.error())))
          .then([state = state_](Result<T> answer) {
            const std::scoped_lock answering(state->mutex);
            state->answer = std::move(answer);
            state->asking = false;
            state->answered.notify_all();
          });
      lock.lock();
    }
    wait(state_->answered, lock, [this] { return !state_->asking; });
    if (!state_->answer) throw Error(state_->answer.error());
    return *state_->answer;
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable_any answered;
    bool asking = false;
    Result<T> answer = std::unexpected(Error(ErrorCode::io, "not asked yet"));
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace howdah
