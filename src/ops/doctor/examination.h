// What the doctor's checks share.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/worker_pool.h"
#include "howdah/doctor.h"

namespace howdah {

/// Cancels this thread's waits after `timeout`, or when the thread is cancelled anyway.
class TimeLimit {
 public:
  explicit TimeLimit(Duration timeout);

 private:
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> follow_caller_;
  std::jthread timer_;
  CancelScope scope_;
};

/// One run of the doctor: where its findings go, and how long a probe may take.
class Examination {
 public:
  Examination(Duration timeout, const OnFinding& on_finding)
      : timeout_(timeout), on_finding_(&on_finding) {}

  [[nodiscard]] bool is_healthy() const { return healthy_; }

  void add(const Finding& finding);
  /// A finding with the error as its message, and the mend for it.
  void add_error(std::string check, std::string subject, const Error& error,
                 Verdict verdict = Verdict::failed);
  void skip(std::string check, std::string subject, std::string why);

  /// What `work` gives or throws; a `timeout` error if it takes too long.
  template <class Work>
  [[nodiscard]] Result<std::invoke_result_t<Work>> probe(const Work& work) const {
    auto result = attempt([&] {
      const TimeLimit limit(timeout_);
      return work();
    });
    throw_if_cancelled();
    if (failed_with(result, ErrorCode::cancelled)) return std::unexpected(no_answer());
    return result;
  }

  /// `probe` of `work(0)` to `work(count - 1)`, at the same time.
  template <class Work>
  [[nodiscard]] auto probe_each(std::size_t count, const Work& work) const {
    constexpr std::size_t max_threads = 64;
    using Outcome = Result<std::invoke_result_t<Work, std::size_t>>;
    WorkerPool pool(max_threads);
    std::vector<Future<Outcome>> probes;
    probes.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      probes.push_back(pool.submit([&, i] { return probe([&] { return work(i); }); }));
    }
    std::vector<Outcome> outcomes;
    outcomes.reserve(count);
    for (Future<Outcome>& each : probes) outcomes.push_back(each.get());
    return outcomes;
  }

 private:
  [[nodiscard]] Error no_answer() const;

  Duration timeout_;
  const OnFinding* on_finding_;
  bool healthy_ = true;
};

/// What to do about an error that this check met.
std::string_view mend_for(std::string_view check, const Error& error);

}  // namespace howdah
