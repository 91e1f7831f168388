#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/time.h"
#include "howdah/entry.h"

namespace howdah {

/// What a file counts as while it is being written, or when its time is not known.
inline constexpr Timestamp brand_new = Timestamp::max();

inline Timestamp time_of(const Entry& entry) { return entry.modified.value_or(brand_new); }

/// `--older-than` and `--newer-than`, measured from the moment this is made.
class AgeFilter {
 public:
  using Age = std::optional<std::chrono::milliseconds>;

  AgeFilter() = default;
  explicit AgeFilter(Age older_than, Age newer_than = {}) {
    const Timestamp now = current_time();
    if (older_than) before_ = now - *older_than;
    if (newer_than) since_ = now - *newer_than;
  }

  /// The same, but nothing from `time` on passes.
  [[nodiscard]] AgeFilter and_before(Timestamp time) const {
    AgeFilter narrowed = *this;
    narrowed.before_ = std::min(before_.value_or(time), time);
    return narrowed;
  }

  [[nodiscard]] bool active() const { return before_ || since_; }

  [[nodiscard]] bool passes(Timestamp time) const {
    return (!before_ || time < *before_) && (!since_ || time >= *since_);
  }

  /// Whether a directory with a file of this time is judged, whatever else it holds.
  [[nodiscard]] bool settles(Timestamp time) const {
    return before_ ? time >= *before_ : since_ && time >= *since_;
  }

  /// Whether it is worth asking if a file of this time is being written.
  [[nodiscard]] bool depends_on_writer(Timestamp time) const {
    return passes(time) != passes(brand_new);
  }

 private:
  std::optional<Timestamp> before_;
  std::optional<Timestamp> since_;
};

}  // namespace howdah
