#include "calls.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <limits>
#include <tuple>
#include <utility>

#include "base/worker_pool.h"

namespace howdah::python {
namespace {

constexpr std::chrono::milliseconds between_signal_checks{50};

/// As many threads as there have been jobs at once. It is never destroyed, since Python may end
/// while an iterator is open.
WorkerPool& workers() {
  static auto* const pools = new PerProcess<WorkerPool>();
  return pools->get(std::numeric_limits<std::size_t>::max());
}

}  // namespace

bool is_main_thread() { return ::syscall(SYS_gettid) == ::getpid(); }

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Python is ending, and ends this daemon thread by unwinding it, which would abort the process.
    while (true) ::pause();
  }
}

Job::Job(std::function<void(Job&)> work) : work_(std::move(work)) {
  std::ignore = workers().submit([this] { run(); });
}

Job::~Job() { cancel_and_wait(); }

void Job::run() {
  Result<void> outcome = attempt([this] {
    const CancelScope scope(stop_.get_token());
    work_(*this);
  });
  const std::scoped_lock lock(mutex_);
  outcome_ = std::move(outcome);
  changed_.notify_all();
}

void Job::on_caller(const std::function<void()>& task) {
  std::unique_lock lock(mutex_);
  if (deserted_) throw_cancelled();
  task_ = &task;
  changed_.notify_all();
  changed_.wait(lock, [this] { return task_ == nullptr || deserted_; });
  if (std::exchange(task_, nullptr) != nullptr) throw_cancelled();
}

/// Null at the work's end.
const std::function<void()>* Job::next_task() {
  while (true) {
    {
      const WithoutGil released;
      std::unique_lock lock(mutex_);
      const auto has_news = [this] { return task_ != nullptr || outcome_; };
      if (changed_.wait_for(lock, between_signal_checks, has_news)) return task_;
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

bool Job::serve() {
  try {
    if (const std::function<void()>* task = next_task()) {
      (*task)();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      const std::scoped_lock lock(mutex_);
      task_ = nullptr;
      changed_.notify_all();
      return true;
    }
  } catch (const std::exception&) {
    cancel_and_wait();
    throw;
  }
  unwrap(outcome_.value_or(Result<void>()));
  return false;
}

void Job::finish() {
  while (serve()) continue;
}

void Job::cancel_and_wait() {
  if (const std::scoped_lock lock(mutex_); outcome_) return;
  const WithoutGil released;
  stop_.request_stop();
  std::unique_lock lock(mutex_);
  deserted_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return outcome_.has_value(); });
}

void run_blocking(const std::function<void()>& work) {
  if (is_main_thread()) return Job([&](Job& /*job*/) { work(); }).finish();
  const WithoutGil released;
  unwrap(attempt(work));
}

Stream::~Stream() {
  if (!process_.is_current()) std::ignore = job_.release();  // Its thread is the parent's.
}

nb::object Stream::next() {
  if (ended_) throw nb::stop_iteration();
  if (in_use_) throw nb::value_error("the iterator is in use on another thread");
  if (!job_) {
    process_ = ProcessMark();
    job_ = std::make_unique<Job>([this](Job& job) {
      work_([&](const auto& make) {
        job.on_caller([&] { item_ = make(); });
        job.on_caller([] {});  // Runs when the next item is asked for.
      });
    });
  }
  if (!process_.is_current()) fail(ErrorCode::usage, "the iterator was begun before a fork");
  in_use_ = true;
  try {
    while (!ended_ && !item_.is_valid()) ended_ = !job_->serve();
  } catch (const std::exception&) {
    ended_ = true;
    throw;
  }
  in_use_ = false;
  if (ended_) throw nb::stop_iteration();
  return std::move(item_);
}

}  // namespace howdah::python
