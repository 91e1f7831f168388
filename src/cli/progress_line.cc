#include "cli/progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/size.h"
#include "base/text.h"
#include "base/workload.h"
#include "cli/terminal.h"

namespace howdah::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::seconds rate_window{10};
constexpr std::size_t bar_width = 20;

/// Such as "0:07" or "2:05:30".
std::string clock_text(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string amount_text(std::uint64_t amount, bool in_bytes) {
  return in_bytes ? human_size(amount) : std::to_string(amount);
}

std::string rate_text(double rate, bool in_bytes) {
  return amount_text(static_cast<std::uint64_t>(std::llround(rate)), in_bytes) + "/s";
}

}  // namespace

std::string ProgressLine::next(std::size_t width) {
  const Reading now = read();
  const double rate = rate_up_to(now);
  if (now.done == 0 && report_->bytes == 0) return {};
  // A line that wraps could not be erased.
  return now.total > 0 ? with_total(now, rate, width - 1)
                       : without_total(now, rate).substr(0, width - 1);
}

ProgressLine::Reading ProgressLine::read() const {
  const bool in_bytes = workload.bytes.done > 0;
  const Meter& meter = in_bytes ? workload.bytes : workload.files;
  const std::uint64_t total = workload.searches == 0 ? meter.expected.load() : 0;
  return {.time = Clock::now(),
          .in_bytes = in_bytes,
          .done = in_bytes || total > 0 ? meter.done.load() : report_->count.load(),
          .total = total};
}

double ProgressLine::rate_up_to(const Reading& now) {
  if (recent_.empty() || recent_.back().in_bytes != now.in_bytes ||
      recent_.back().done > now.done) {
    recent_.assign(1, {.time = recent_.empty() ? report_->started : recent_.back().time});
  }
  recent_.push_back(now);
  while (recent_.size() > 2 && recent_.front().time + rate_window < now.time) recent_.pop_front();
  const Reading& first = recent_.front();
  return static_cast<double>(now.done - first.done) /
         std::max(Seconds(now.time - first.time).count(), 0.001);
}

std::string ProgressLine::with_total(const Reading& now, double rate, std::size_t width) const {
  const std::uint64_t done = std::min(now.done, now.total);
  const double share = static_cast<double>(done) / static_cast<double>(now.total);
  const std::string left =
      rate > 0 ? clock_text(std::ceil(static_cast<double>(now.total - done) / rate)) : "-:--";
  const std::string text =
      fmt::format("{:3}% {} of {}{}, {}, {} left", static_cast<int>(share * 100),
                  amount_text(done, now.in_bytes), amount_text(now.total, now.in_bytes),
                  now.in_bytes ? "" : " files", rate_text(rate, now.in_bytes), left);
  if (text.size() + 1 + bar_width > width) return text.substr(0, width);
  return styled(share_bar(done, now.total, bar_width), "36", color_) + " " + text;
}

std::string ProgressLine::without_total(const Reading& now, double rate) const {
  return fmt::format("{} done, {}, {}, {}", report_->count.load(),
                     human_size(now.in_bytes ? now.done : report_->bytes.load()),
                     rate_text(rate, now.in_bytes),
                     clock_text(Seconds(now.time - report_->started).count()));
}

}  // namespace howdah::cli
