#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "cli/invocation.h"
#include "cli/job/job.h"

namespace howdah::cli {

/// The job's standard output, which its steps share. Thread-safe. What it takes is written before
/// the call returns.
class Display {
 public:
  explicit Display(Invocation& call) : call_(&call) {}

  /// Whole lines of results, or with `is_text` any text.
  void print(const Step& step, std::string_view lines, bool is_text);
  /// One line of either kind, without its end, under the step's name.
  void preview(const Step& step, std::string_view line, bool is_text);

 private:
  void write(std::string_view text);

  Invocation* call_;
  std::mutex mutex_;
};

/// A line of the closing table.
struct StepTotals {
  const Step* step = nullptr;
  std::string_view state;
  std::uint64_t count = 0;
  std::uint64_t failed = 0;
  std::uint64_t not_found = 0;
  std::uint64_t bytes = 0;
  Clock::duration time{};
};

std::string closing_table(std::span<const StepTotals> steps);

}  // namespace howdah::cli
