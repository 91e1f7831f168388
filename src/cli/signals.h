#pragma once

#include <stop_token>
#include <thread>

#include "howdah/cancel.h"

namespace howdah::cli {

/// While it lives, SIGINT, SIGTERM and SIGHUP cancel this thread, and a second one ends the process
/// at once. A closed pipe or a file past its size limit gives an error in place of a signal.
class SignalScope {
 public:
  SignalScope();
  ~SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;

  /// The signal that came, or 0.
  [[nodiscard]] static int received();

 private:
  std::stop_source stop_;
  CancelScope scope_{stop_.get_token()};
  std::jthread watcher_;
};

}  // namespace howdah::cli
