// Judging directories by what they hold. That must be known before a directory is listed or
// deleted, so it takes a walk of its own, which remembers directories and never files.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "ops/walk/age.h"
#include "ops/walk/walker.h"

namespace howdah {

/// What a directory holds, at every depth. Links count as files.
struct DirectoryFacts {
  std::optional<Timestamp> newest_file;
  /// Itself included.
  Timestamp newest_directory = Timestamp::min();
  /// Those that are not excluded.
  std::uint64_t files = 0;
  bool holds_excluded = false;
  /// Changes with the name, size or time of any entry inside. 0 unless `SurveyOptions::digest`.
  std::uint64_t digest = 0;
  /// Why some of it could not be read; the other facts are then incomplete.
  std::shared_ptr<const Error> unreadable;

  /// A directory is as new as its newest file. Only one without files goes by its own time.
  [[nodiscard]] Timestamp time() const { return newest_file.value_or(newest_directory); }
};

struct SurveyOptions {
  using Question = std::function<bool(const WalkStep&)>;

  /// Whether facts are wanted about a directory, which may be the root.
  Question wanted;
  /// Whether to look for wanted directories inside one that is not. Empty is no.
  Question search;
  /// Whether a directory inside a wanted one adds to the facts. Empty is yes.
  Question descend;
  /// Whether an entry is excluded. Empty is no.
  Question excludes;
  /// Whether to go on through a wanted directory whose age is settled, for the sake of those inside
  /// it. Empty is no, which leaves all but its age incomplete.
  Question complete;
  AgeFilter age;
  /// Whether to find out which files are being written, where `age` depends on that.
  bool ask_for_writers = true;
  bool digest = false;
};

/// By `relative`: the wanted directories, and those inside them. The root is under "".
using Survey = std::unordered_map<std::string, DirectoryFacts>;

/// Throws as a walk does. A link at the root is followed.
Survey survey(const Location& root, const SurveyOptions& options);

}  // namespace howdah
