// Judging directories by what they hold. That must be known before a directory is listed or
// deleted, so it takes a walk of its own, which keeps a little ahead of the one that asks.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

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
  /// Whether facts will be asked for about a directory inside a wanted one. Empty is no.
  Question keeps;
  AgeFilter age;
  /// Whether to find out which files are being written, where `age` depends on that.
  bool ask_for_writers = true;
  bool digest = false;
};

/// Serves a walk of the same root. It holds facts only until they are taken, so its memory does not
/// grow with the number of wanted directories. A link at the root is followed.
class Survey {
 public:
  Survey(const Location& root, SurveyOptions options);
  ~Survey();
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  /// Null for a directory that the survey did not meet. Throws as a walk does.
  const DirectoryFacts* find(const WalkStep& directory);

  /// The same, for the last time. Unless `directory` is entered, what is inside is forgotten too.
  std::optional<DirectoryFacts> take(const WalkStep& directory);

 private:
  class Surveyor;
  std::unique_ptr<Surveyor> surveyor_;
};

/// The facts of `root` itself, or none if it is no directory. `options.wanted` is not used.
std::optional<DirectoryFacts> survey_whole(const Location& root, SurveyOptions options);

}  // namespace howdah
