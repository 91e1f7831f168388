#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "cli/report.h"

namespace howdah::cli {

/// The text of progress: a bar, the rate and the time left where the total is known, and otherwise
/// what is done, the rate and the time so far.
class ProgressLine {
 public:
  ProgressLine(const Report& report, bool color) : report_(&report), color_(color) {}

  /// Takes a reading, and gives a line of less than `width` columns; nothing before work has begun.
  std::string next(std::size_t width);

 private:
  struct Reading {
    Clock::time_point time;
    bool in_bytes = false;
    std::uint64_t done = 0;
    /// 0 if it is not known.
    std::uint64_t total = 0;
  };

  [[nodiscard]] Reading read() const;
  /// A second, over the last few seconds.
  double rate_up_to(const Reading& now);
  [[nodiscard]] std::string with_total(const Reading& now, double rate, std::size_t width) const;
  [[nodiscard]] std::string without_total(const Reading& now, double rate) const;

  const Report* report_;
  bool color_;
  std::deque<Reading> recent_;
};

}  // namespace howdah::cli
