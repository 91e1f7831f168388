#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/future.h"

namespace howdah {

/// The number of cores that this process may run on.
std::size_t available_cores();

/// Runs blocking tasks in the order given, on threads that start only when needed.
///
/// A pool belongs to one operation, so none outlives a call or a `fork`. Its tasks are cancelled
/// when the thread that made the pool is, and when the pool is destroyed; the destructor waits for
/// those that have begun. Declare it after whatever its tasks refer to. The queue has no bound of
/// its own: callers keep a window of Futures.
class WorkerPool {
 public:
  explicit WorkerPool(std::size_t max_threads);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Thread-safe. A task that has not begun when the pool is cancelled ends as `cancelled`.
  template <class Task>
  Future<std::invoke_result_t<Task>> submit(Task task) {
    Promise<std::invoke_result_t<Task>> promise;
    auto future = promise.future();
    enqueue([promise = std::move(promise), task = std::move(task)]() mutable {
      promise.set(attempt([&] {
        throw_if_cancelled();
        return task();
      }));
    });
    return future;
  }

  /// Cancels every task, present and future, without waiting.
  void cancel() { stop_.request_stop(); }

 private:
  void enqueue(std::move_only_function<void()> task);
  void work();

  std::size_t max_threads_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> follow_creator_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::move_only_function<void()>> tasks_;
  std::size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace howdah
