#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "store/spool.h"

namespace howdah::cli {

/// The records of changes and failures that were sent to a step, until it has dealt with them. If
/// it never does, they are all that tells what happened, and what `restore` needs.
class Backlog {
 public:
  /// A step that `commits_at_its_end` deals with nothing before that.
  explicit Backlog(bool commits_at_its_end) : commits_at_its_end_(commits_at_its_end) {}

  /// For all `lines` that go to the step, in their order. Those that are no `records` are only
  /// counted.
  void add(std::string_view lines, bool are_records);
  /// The step has dealt with its next line. Any thread may call this.
  void take_one() { ++taken_; }
  /// Gives the records that are left, each with its line end.
  void for_each(const std::function<void(std::string_view)>& give) const;

 private:
  struct Stretch {
    /// How many lines came before it, and up to its end.
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string lines;
  };

  bool commits_at_its_end_;
  std::uint64_t added_ = 0;
  std::atomic<std::uint64_t> taken_ = 0;
  /// The pipe and the step's own window bound them.
  std::deque<Stretch> stretches_;
  Spool all_;
};

}  // namespace howdah::cli
