#include "cli/progress.h"

#include <unistd.h>

#include <condition_variable>

#include "base/descriptor.h"
#include "base/error.h"
#include "cli/progress_line.h"
#include "cli/terminal.h"

namespace howdah::cli {
namespace {

constexpr Duration frame_time{100};

void put(std::string_view text) {
  const CleanupScope cleanup(frame_time);
  std::ignore = attempt([&] { write_all(STDERR_FILENO, text, "standard error"); });
}

}  // namespace

Progress::Progress(const Report& report) : hidden_until_(Clock::now() + quiet_time) {
  if (!shows_progress(STDERR_FILENO)) return;
  painter_ = std::jthread([this, &report](const std::stop_token& stop) {
    const CancelScope scope(stop);
    draw_until(stop, report);
  });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  painter_.request_stop();
  painter_.join();
  std::ignore = hide();
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(shown_, false)) put("\r\x1b[K");
  return lock;
}

void Progress::draw_until(const std::stop_token& stop, const Report& report) {
  ProgressLine line(report, shows_color(STDERR_FILENO));
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, frame_time, [&] { return stop.stop_requested(); })) {
    const std::string text = line.next(terminal_width(STDERR_FILENO));
    // The job may have been put in the background since it began.
    if (text.empty() || Clock::now() < std::max(hidden_until_, report.started + quiet_time) ||
        !shows_progress(STDERR_FILENO)) {
      continue;
    }
    put("\r" + text + "\x1b[K");
    shown_ = true;
  }
}

}  // namespace howdah::cli
