// Running howdah's blocking calls from Python: without the GIL, and stopped by Ctrl-C.
//
// Python runs signal handlers only on its main thread, and only when asked to. So that thread never
// blocks in howdah: it hands the work to another, and asks while it waits.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <type_traits>

#include "base/error.h"
#include "base/fork.h"
#include "values.h"

namespace howdah::python {

class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* thread_;
};

/// Work on another thread, which may have the Python thread that waits for it do things. So users'
/// generators and files are only ever used on their own thread.
class Job {
 public:
  /// Starts `work`, which must not touch Python.
  explicit Job(std::function<void(Job&)> work);
  /// With the GIL. Cancels the work and waits for it.
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// For the work, one call at a time: returns once `serve` has run `task`. Throws if cancelled.
  void on_caller(const std::function<void()>& task);

  /// With the GIL: runs the next task, or gives false at the work's end and throws its error. If a
  /// task or a signal handler raises, the work is cancelled, and that is thrown once it has ended.
  bool serve();
  void finish();

 private:
  void run();
  const std::function<void()>* next_task();
  void cancel_and_wait();

  std::function<void(Job&)> work_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// Asked for and not yet done.
  const std::function<void()>* task_ = nullptr;
  /// The caller runs no more tasks.
  bool deserted_ = false;
  std::optional<Result<void>> outcome_;
};

bool is_main_thread();

void run_blocking(const std::function<void()>& work);

/// Gives what `work` returns, when `run` takes only work that returns nothing.
template <class Run, class Work>
auto result_through(const Run& run, const Work& work) {
  if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
    run(work);
  } else {
    std::optional<std::invoke_result_t<Work>> result;
    run([&] { result.emplace(work()); });
    return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access): or it has thrown.
  }
}

/// With the GIL: gives what `work` returns, which runs without it and must not touch Python.
template <class Work>
auto blocking(const Work& work) {
  return result_through(run_blocking, work);
}

/// A Python iterator over what a Job gives. Dropping it cancels the work.
class Stream {
 public:
  /// Gives one item, which `make` makes with the GIL. It returns once Python asks for the next, so
  /// a state file counts no item that its reader has not dealt with.
  using Give = std::function<void(const std::function<nb::object()>& make)>;

  /// `work` starts when the first item is asked for.
  explicit Stream(std::function<void(const Give&)> work) : work_(std::move(work)) {}
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  nb::object next();

 private:
  std::function<void(const Give&)> work_;
  nb::object item_;
  bool ended_ = false;
  bool in_use_ = false;
  ProcessMark process_;
  std::unique_ptr<Job> job_;
};

}  // namespace howdah::python
