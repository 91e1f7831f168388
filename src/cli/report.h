#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "base/cancel.h"
#include "howdah/error.h"

namespace howdah::cli {

/// What a run has done so far, for `--report` and for progress.
struct Report {
  /// By default, the command's first path as it was given.
  std::string path;
  /// Entries, messages or rows. The totals may be changed from any thread.
  std::atomic<std::uint64_t> count = 0;
  std::atomic<std::uint64_t> bytes = 0;
  /// The first failure.
  std::optional<Error> error;
  Clock::time_point started = Clock::now();

  void add(std::uint64_t more_count, std::uint64_t more_bytes) {
    count.fetch_add(more_count, std::memory_order_relaxed);
    bytes.fetch_add(more_bytes, std::memory_order_relaxed);
  }
};

}  // namespace howdah::cli
