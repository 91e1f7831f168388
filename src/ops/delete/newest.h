#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ops/walk/walker.h"

namespace howdah {

/// Finds the time from which `--keep-last` keeps matches. All that are as new stay, so a tie keeps
/// more, and so does any match that is never added.
class NewestMatches {
 public:
  NewestMatches(std::shared_ptr<Store> store, std::uint64_t count);

  void add(const WalkStep& match, Timestamp time);

  /// The time of the last match that counts, or the earliest of all times if too few do. One that
  /// is being written, cannot be read in full or holds no file may be worthless, and does not
  /// count.
  [[nodiscard]] Timestamp cutoff();

 private:
  struct Match {
    Timestamp time;
    std::string path;
    bool is_directory;
  };

  void sort_and_trim();
  [[nodiscard]] bool counts(const Match& match) const;

  std::shared_ptr<Store> store_;
  std::uint64_t count_;
  std::vector<Match> matches_;
};

}  // namespace howdah
