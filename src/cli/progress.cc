#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <indicators/progress_spinner.hpp>
#include <iostream>

#include "base/text.h"

namespace howdah::cli {
namespace {

constexpr Duration quiet_time{700};
constexpr Duration frame_time{100};
constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

Progress::Progress(const Report& report) : hidden_until_(Clock::now() + quiet_time) {
  // This holds only for a terminal, and only in its foreground.
  if (::tcgetpgrp(STDERR_FILENO) != ::getpgrp()) return;
  painter_ =
      std::jthread([this, &report](const std::stop_token& stop) { draw_until(stop, report); });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  painter_.request_stop();
  painter_.join();
  std::ignore = hide();
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(shown_, false)) std::cerr << erase_line;
  hidden_until_ = Clock::now() + quiet_time;
  return lock;
}

void Progress::draw_until(const std::stop_token& stop, const Report& report) {
  namespace option = indicators::option;
  indicators::ProgressSpinner spinner{option::Stream{std::cerr}, option::ShowPercentage{false},
                                      option::MaxPostfixTextLen{1}};
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, frame_time, [&] { return stop.stop_requested(); })) {
    const std::uint64_t count = report.count;
    const std::uint64_t bytes = report.bytes;
    if (Clock::now() < hidden_until_ || (count == 0 && bytes == 0)) continue;
    const auto elapsed = std::chrono::floor<std::chrono::seconds>(Clock::now() - report.started);
    spinner.set_option(option::PostfixText{
        fmt::format("{} done, {}, {}s", count, human_size(bytes), elapsed.count())});
    spinner.print_progress();
    shown_ = true;
  }
}

}  // namespace howdah::cli
