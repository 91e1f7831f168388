// A child of `fork` has its parent's memory and none of its threads. It must neither use nor
// destroy what those threads, or the parent's connections, were part of.
#pragma once

#include <atomic>
#include <memory>

namespace howdah {

/// Remembers the process that made it.
class ProcessMark {
 public:
  ProcessMark();
  /// False in a child of `fork`.
  [[nodiscard]] bool is_current() const;

 private:
  unsigned generation_;
};

/// One T for each process, made on first use. What a child inherits is left untouched.
template <class T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    const Slot* slot = slot_.load();
    if (slot != nullptr && slot->mark.is_current()) delete slot;
  }

  /// Thread-safe, and takes no lock, since a child could inherit one that is held. Threads that
  /// race each construct a T from `args` and all but one drop it, so construction must be cheap.
  template <class... Args>
  T& get(const Args&... args) {
    Slot* slot = slot_.load();
    if (slot != nullptr && slot->mark.is_current()) return slot->value;
    auto fresh = std::make_unique<Slot>(args...);
    return slot_.compare_exchange_strong(slot, fresh.get()) ? fresh.release()->value : slot->value;
  }

 private:
  struct Slot {
    template <class... Args>
    explicit Slot(const Args&... args) : value(args...) {}
    ProcessMark mark;
    T value;
  };

  std::atomic<Slot*> slot_{nullptr};
};

}  // namespace howdah
