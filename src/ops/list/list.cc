#include "ops/list/list.h"

#include <unordered_set>

#include "base/call_window.h"
#include "ops/walk/date_pattern.h"
#include "ops/walk/survey.h"

namespace howdah {
namespace {

using OnEntry = std::function<void(const WalkStep&)>;
using OnUnreadable = std::function<void(const Error&)>;

class Lister {
 public:
  Lister(const Location& root, const ListOptions& options, const OnEntry& on_entry,
         const OnUnreadable& on_unreadable)
      : root_(&root),
        options_(&options),
        on_entry_(&on_entry),
        on_unreadable_(&on_unreadable),
        globs_(options.globs),
        age_(options.older_than, options.newer_than),
        dates_(DatePattern::if_given(options.date_from)),
        knows_writers_(root.store->capabilities().knows_open_files),
        waiting_(root.store->capabilities().metadata_concurrency,
                 [this](WalkStep& step, Result<bool> passes) { take(step, passes); }) {}

  void run() {
    Walker walker(*root_, {.enter = [this](const WalkStep& step) { return looks_inside(step); },
                           .enters_most = globs_.empty() ? options_->recursive
                                                         : is_for_any_depth(options_->globs)});
    while (const WalkStep* step = walker.next()) {
      if (step->leaving) {
        if (step->error) report(*step->error);
      } else if (selects(*step)) {
        filter_by_age(*step);
      }
    }
    waiting_.drain();
  }

 private:
  [[nodiscard]] bool looks_inside(const WalkStep& directory) const {
    return globs_.empty() ? options_->recursive : globs_.may_select_below(directory.subject());
  }

  [[nodiscard]] bool selects(const WalkStep& step) const {
    return (!options_->only || step.entry.type == *options_->only) &&
           globs_.selects(step.subject());
  }

  void filter_by_age(const WalkStep& step) {
    if (dates_) {
      const std::optional<Timestamp> end = dates_->end_of(step.path);
      if (end && age_.passes(*end)) (*on_entry_)(step);
      return;
    }
    const Timestamp time = time_of(step.entry);
    if (knows_writers_ && step.entry.type == EntryType::file && age_.depends_on_writer(time)) {
      waiting_.add(step, root_->store->is_being_written(step.path).map(
                             [age = age_, time](const Result<bool>& open) {
                               return age.passes(unwrap(open) ? brand_new : time);
                             }));
    } else if (step.is_directory() ? directory_passes(step) : age_.passes(time)) {
      if (waiting_.empty()) {
        (*on_entry_)(step);
      } else {
        waiting_.add(step, Future<bool>(Result<bool>(true)));
      }
    }
  }

  void take(const WalkStep& step, const Result<bool>& passes) {
    if (passes) {
      if (*passes) (*on_entry_)(step);
    } else if (ends_walk(passes.error())) {
      throw Error(passes.error());
    } else if (passes.error().code() != ErrorCode::not_found) {
      report(passes.error());
    }
  }

  bool directory_passes(const WalkStep& directory) {
    if (!age_.active()) return true;
    if (!survey_) {
      const auto wanted = [this](const WalkStep& step) { return step.depth > 0 && selects(step); };
      const auto inside = [this](const WalkStep& step) { return looks_inside(step); };
      const auto keeps = [this](const WalkStep& step) {
        return (options_->recursive || !globs_.empty()) && selects(step);
      };
      SurveyOptions options{
          .wanted = wanted, .search = inside, .complete = inside, .keeps = keeps, .age = age_};
      survey_.emplace(*root_, std::move(options));
    }
    const std::optional<DirectoryFacts> found = survey_->take(directory);
    if (!found) return age_.passes(brand_new);  // Made since the survey passed.
    const DirectoryFacts& facts = *found;
    if (facts.unreadable && !(facts.newest_file && age_.settles(*facts.newest_file))) {
      report(*facts.unreadable);
      return false;
    }
    return age_.passes(facts.time());
  }

  /// The survey and the walk can meet the same error, and so can a directory's ancestors.
  void report(const Error& error) {
    if (!age_.active() || reported_.insert(error.message()).second) (*on_unreadable_)(error);
  }

  const Location* root_;
  const ListOptions* options_;
  const OnEntry* on_entry_;
  const OnUnreadable* on_unreadable_;
  GlobSet globs_;
  AgeFilter age_;
  std::optional<DatePattern> dates_;
  bool knows_writers_;
  /// Made when the first directory needs an age.
  std::optional<Survey> survey_;
  std::unordered_set<std::string> reported_;
  /// Files that may be being written, and the entries behind them.
  CallWindow<WalkStep, bool> waiting_;
};

}  // namespace

void list(const Location& root, const ListOptions& options, const OnEntry& on_entry,
          const OnUnreadable& on_unreadable) {
  if (options.older_than && options.newer_than && *options.older_than >= *options.newer_than) {
    fail(ErrorCode::usage, "nothing is both older than {} and newer than {}; swap the two",
         format_duration(*options.older_than), format_duration(*options.newer_than));
  }
  if (!options.date_from.empty() && !options.older_than && !options.newer_than) {
    fail(ErrorCode::usage,
         "--date-from says where ages come from; add --older-than or --newer-than");
  }
  std::optional<Error> first;
  const OnUnreadable remember = [&](const Error& error) { first = first.value_or(error); };
  Lister(root, options, on_entry, on_unreadable ? on_unreadable : remember).run();
  if (first) throw Error(*first);
}

}  // namespace howdah
