#pragma once

#include <algorithm>
#include <optional>

#include "base/cancel.h"
#include "base/random.h"

namespace howdah {

/// `pause` times 0.5 to 1.5, so that clients which failed together do not come back together.
inline Clock::duration with_jitter(Clock::duration pause) {
  return std::chrono::duration_cast<Clock::duration>(pause * (0.5 + random_fraction()));
}

/// Pauses that double from `first` up to `longest`, until they add up to `total`.
class Backoff {
 public:
  Backoff(Clock::duration first, Clock::duration longest, Clock::duration total)
      : pause_(first), longest_(longest), left_(total) {}

  /// The next pause; none once the total is spent.
  std::optional<Clock::duration> next() {
    if (left_ <= Clock::duration::zero()) return std::nullopt;
    const Clock::duration pause = std::min(with_jitter(pause_), left_);
    left_ -= pause;
    pause_ = std::min(2 * pause_, longest_);
    return pause;
  }

  /// Sleeps for the next pause; false once the total is spent.
  bool sleep() {
    const auto pause = next();
    if (pause) sleep_for(*pause);
    return pause.has_value();
  }

 private:
  Clock::duration pause_;
  Clock::duration longest_;
  Clock::duration left_;
};

}  // namespace howdah
