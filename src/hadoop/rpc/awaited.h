#pragma once

#include <utility>

namespace howdah::hadoop {

/// Says that this thread will do nothing but wait for the calls that it starts inside the scope.
/// An idle RpcChannel then lets it send a call and read the reply itself, which saves waking two
/// threads. So starting a call may take as long as the call does.
class AwaitedCalls {
 public:
  AwaitedCalls() : outer_(std::exchange(is_set(), true)) {}
  ~AwaitedCalls() { is_set() = outer_; }
  AwaitedCalls(const AwaitedCalls&) = delete;
  AwaitedCalls& operator=(const AwaitedCalls&) = delete;

  static bool here() { return is_set(); }

 private:
  static bool& is_set() {
    thread_local bool set = false;
    return set;
  }

  bool outer_;
};

}  // namespace howdah::hadoop
