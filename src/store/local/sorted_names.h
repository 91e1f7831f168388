#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/spool.h"

namespace howdah::local {

/// Sorts the names of a directory of any size in little memory: `add` them all, call `finish`,
/// then `take` them in byte order.
///
/// Names are sorted in runs, which are merged as they are taken. In a run, a name keeps only what
/// differs from the one before it, and the names in a big directory differ little. Where they
/// do not, the later runs wait in a Spool.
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
    /// The part of the spool that is still to come after `packed`.
    std::uint64_t spooled_begin = 0;
    std::uint64_t spooled_end = 0;

    [[nodiscard]] bool ended() const {
      return position == packed.size() && spooled_begin == spooled_end;
    }
    void advance(const Spool& spool);
  };

  void pack_run();

  /// Names that are in no run yet, each ending in a NUL.
  std::string loose_;
  /// A heap, with the lowest `first` on top.
  std::vector<Run> runs_;
  std::size_t packed_bytes_ = 0;
  Spool spool_;
};

}  // namespace howdah::local
