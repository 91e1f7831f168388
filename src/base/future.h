#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/cancel.h"
#include "base/error.h"

namespace howdah {

template <class T>
class Future;

namespace detail {

template <class T>
struct FutureState {
  std::mutex mutex;
  std::condition_variable completed;
  std::optional<Result<T>> result;
  std::move_only_function<void(Result<T>)> continuation;
};

}  // namespace detail

/// The producing end of a Future. It completes exactly once: dropped unset, as `cancelled`.
template <class T>
class Promise {
 public:
  Promise() = default;
  Promise(Promise&&) noexcept = default;
  Promise& operator=(Promise&&) = delete;
  ~Promise() {
    if (state_) set(std::unexpected(Error(ErrorCode::cancelled, "cancelled")));
  }

  /// Call once, before `set`.
  [[nodiscard]] Future<T> future() { return Future<T>(state_); }

  /// Runs the continuation, if there is one, on this thread: hold no lock that it may need.
  void set(Result<T> result) {
    const auto state = std::move(state_);
    std::unique_lock lock(state->mutex);
    if (auto continuation = std::move(state->continuation)) {
      lock.unlock();
      continuation(std::move(result));
      return;
    }
    state->result.emplace(std::move(result));
    lock.unlock();
    state->completed.notify_all();
  }

 private:
  std::shared_ptr<detail::FutureState<T>> state_ = std::make_shared<detail::FutureState<T>>();
};

/// The result of a call that has been started. It is taken once, by `get`, `result`, `then` or
/// `map`. Dropping a Future does not stop the call.
template <class T>
class [[nodiscard]] Future {
 public:
  Future() = default;
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;
  ~Future() = default;

  /// A Future that is complete already.
  explicit Future(Result<T> result) : state_(std::make_shared<detail::FutureState<T>>()) {
    state_->result.emplace(std::move(result));
  }

  /// False when default-constructed or already taken.
  [[nodiscard]] bool valid() const { return state_ != nullptr; }

  [[nodiscard]] bool ready() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->result.has_value();
  }

  /// Waits for the result. If the thread is cancelled first, this throws and the Future stays
  /// valid, so that a CleanupScope can still learn how the call ended.
  Result<T> result() {
    if (!ready()) {
      const std::stop_token& token = current_stop_token();
      const std::stop_callback wake(token, [this] {
        const std::scoped_lock lock(state_->mutex);
        state_->completed.notify_all();
      });
      std::unique_lock lock(state_->mutex);
      state_->completed.wait(lock, [&] { return state_->result || token.stop_requested(); });
      if (!state_->result) throw_cancelled();
    }
    return *std::move(std::exchange(state_, nullptr)->result);
  }

  /// Waits for the value, and throws the error.
  T get() { return unwrap(result()); }

  /// Hands the result to `continuation`: at once if it is there, else on the completing thread.
  /// That may be an I/O thread, so the continuation must not block, throw or run users' code.
  void then(std::move_only_function<void(Result<T>)> continuation) {
    const auto state = std::move(state_);
    std::unique_lock lock(state->mutex);
    if (!state->result) {
      state->continuation = std::move(continuation);
      return;
    }
    lock.unlock();
    continuation(*std::move(state->result));
  }

  /// The Future of `convert(result)`, which runs where `then` would and may throw.
  template <class Convert>
  auto map(Convert convert) {
    Promise<std::invoke_result_t<Convert, Result<T>>> promise;
    auto converted = promise.future();
    then([promise = std::move(promise), convert = std::move(convert)](Result<T> result) mutable {
      promise.set(attempt([&] { return convert(std::move(result)); }));
    });
    return converted;
  }

  /// Like `map`, for a `next(result)` that starts a further call and returns its Future.
  template <class Next>
  auto chain(Next next) {
    using Value = typename std::invoke_result_t<Next, Result<T>>::Value;
    Promise<Value> promise;
    auto chained = promise.future();
    map(std::move(next)).then([promise = std::move(promise)](Result<Future<Value>> call) mutable {
      if (!call) return promise.set(std::unexpected(std::move(call).error()));
      call->then([promise = std::move(promise)](Result<Value> result) mutable {
        promise.set(std::move(result));
      });
    });
    return chained;
  }

  using Value = T;

 private:
  friend class Promise<T>;
  explicit Future(std::shared_ptr<detail::FutureState<T>> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::FutureState<T>> state_;
};

}  // namespace howdah
