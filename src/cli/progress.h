#pragma once

#include <mutex>
#include <thread>

#include "cli/report.h"

namespace howdah::cli {

/// Shows a report's totals on standard error while a run takes long, if that is a terminal.
class Progress {
 public:
  explicit Progress(const Report& report);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Erases the line, and keeps it away while the lock is held and for a moment after.
  [[nodiscard]] std::unique_lock<std::mutex> hide();

 private:
  void draw_until(const std::stop_token& stop, const Report& report);

  std::mutex mutex_;
  bool shown_ = false;
  Deadline hidden_until_;
  std::jthread painter_;
};

}  // namespace howdah::cli
