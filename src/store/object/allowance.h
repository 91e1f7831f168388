#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

#include "base/cancel.h"
#include "base/fork.h"

namespace howdah::object {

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

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

struct Allowances {
  /// Parts that are fetched before their turn.
  Allowance read_ahead{32 * mebibyte};
  /// Bytes that do not make a part yet. Past this they wait on disk.
  Allowance gathering{40 * mebibyte};
  Allowance sending{48 * mebibyte};
};

inline Allowances& allowances() {
  // Never destroyed: a transfer may outlive `main`.
  static auto* const all = new PerProcess<Allowances>();
  return all->get();
}

}  // namespace howdah::object
