#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

#include "base/cancel.h"
#include "base/fork.h"

namespace howdah {

/// Memory that all of a process's transfers share. Thread-safe.
class Allowance {
 public:
  /// Gives the bytes back when its last copy goes.
  using Share = std::shared_ptr<void>;

  explicit Allowance(std::size_t limit) : limit_(limit) {}

  /// Waits for room. More than the limit is given when nothing else is taken.
  Share take(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    wait(freed_, lock, [&] { return taken_ == 0 || taken_ + bytes <= limit_; });
    return share(bytes);
  }

  /// Null if there is no room.
  Share try_take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return taken_ + bytes <= limit_ ? share(bytes) : nullptr;
  }

 private:
  Share share(std::size_t bytes) {
    taken_ += bytes;
    return {this, [bytes](Allowance* self) {
              if (!self->process_.is_current()) return;
              const std::scoped_lock lock(self->mutex_);
              self->taken_ -= bytes;
              self->freed_.notify_all();
            }};
  }

  std::size_t limit_;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable_any freed_;
  ProcessMark process_;
};

}  // namespace howdah
