#include "ops/delete/newest.h"

#include <algorithm>

#include "ops/walk/survey.h"

namespace howdah {
namespace {

/// Remembered beyond the number to keep, to stand in for those that do not count.
constexpr std::uint64_t spares = 10'000;

}  // namespace

NewestMatches::NewestMatches(std::shared_ptr<Store> store, std::uint64_t count)
    : store_(std::move(store)), count_(count) {}

void NewestMatches::add(const WalkStep& match, Timestamp time) {
  // A link such as "latest" is no further copy.
  if (time == brand_new || match.entry.type == EntryType::link) return;
  matches_.push_back({.time = time, .path = match.path, .is_directory = match.is_directory()});
  if (matches_.size() / 2 > std::max(count_, spares)) sort_and_trim();
}

Timestamp NewestMatches::cutoff() {
  if (matches_.size() <= count_) return Timestamp::min();
  sort_and_trim();
  std::uint64_t counted = 0;
  for (const Match& match : matches_) {
    if (counts(match) && ++counted == count_) return match.time;
  }
  return Timestamp::min();
}

void NewestMatches::sort_and_trim() {
  std::ranges::sort(matches_, std::greater(), &Match::time);
  matches_.resize(std::min<std::uint64_t>(matches_.size(), count_ + spares));
}

bool NewestMatches::counts(const Match& match) const {
  const Result<bool> finished = attempt([&] {
    if (!match.is_directory) return !store_->is_being_written(match.path).get();
    const std::optional<DirectoryFacts> facts =
        survey_whole({store_, match.path}, {.age = AgeFilter().and_before(brand_new)});
    return facts && !facts->unreadable && facts->newest_file.value_or(brand_new) != brand_new;
  });
  if (!finished && ends_walk(finished.error())) throw Error(finished.error());
  return finished.value_or(false);
}

}  // namespace howdah
