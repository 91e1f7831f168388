#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "base/cancel.h"

namespace howdah {

/// Holds any number of threads together to a rate. Thread-safe.
class Throttle {
 public:
  /// 0 is no limit.
  explicit Throttle(std::uint64_t bytes_per_second)
      : rate_(static_cast<double>(bytes_per_second)) {}

  /// Returns when these bytes, which have just moved, are due.
  void pass(std::uint64_t bytes) {
    if (rate_ == 0) return;
    // Time that was lost to waking up late may be made up for; a long pause may not.
    constexpr std::chrono::milliseconds slack{100};
    const std::chrono::duration<double> cost(static_cast<double>(bytes) / rate_);
    std::unique_lock lock(mutex_);
    const Deadline now = Clock::now();
    due_ =
        std::max<Deadline>(due_, now - slack) + std::chrono::duration_cast<Clock::duration>(cost);
    const auto wait = std::chrono::floor<Duration>(due_ - now);
    lock.unlock();
    if (wait > Duration::zero()) sleep_for(wait);
  }

 private:
  double rate_;
  std::mutex mutex_;
  Deadline due_ = Clock::now();
};

}  // namespace howdah
