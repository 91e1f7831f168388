#pragma once

#include <mutex>
#include <thread>

#include "cli/report.h"

namespace howdah::cli {

/// Shows a report's totals and the workload on standard error while a run takes long, if that is a
/// terminal.
class Progress {
 public:
  explicit Progress(const Report& report);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Erases the line, and keeps it away while the lock is held.
  [[nodiscard]] std::unique_lock<std::mutex> hide();
  /// With that lock: keeps it away until then, in place of what was asked before.
  void stay_hidden(Deadline until) { hidden_until_ = until; }

  /// How long a run, or a pipe that may lead to the terminal, is left alone.
  static constexpr Duration quiet_time{700};

 private:
  void draw_until(const std::stop_token& stop, const Report& report);

  std::mutex mutex_;
  bool shown_ = false;
  Deadline hidden_until_;
  std::jthread painter_;
};

}  // namespace howdah::cli
