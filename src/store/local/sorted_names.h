#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::local {

/// Sorts the names of a directory of any size in little memory: `add` them all, call `finish`,
/// then `take` them in byte order.
///
/// Names are sorted in runs, which are merged as they are taken. In a run, a name keeps only what
/// differs from the one before it, and the names in a big directory differ little.
class SortedNames {
 public:
  /// `name` holds no NUL.
  void add(std::string_view name);
  void finish();

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  /// Removes and returns the first name.
  std::string take();

 private:
  struct Run {
    /// For each name: a byte each for the lengths of the start and the end that it shares with
    /// the name before, then the part between them, then a NUL.
    std::string packed;
    std::size_t position = 0;
    /// The name before `position`.
    std::string first;

    void advance();
  };

  void pack_run();

  /// Names that are in no run yet, each ending in a NUL.
  std::string loose_;
  /// A heap, with the lowest `first` on top.
  std::vector<Run> runs_;
};

}  // namespace howdah::local
