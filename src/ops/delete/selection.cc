#include "ops/delete/selection.h"

#include <algorithm>

#include "base/path.h"
#include "ops/delete/guarded.h"
#include "ops/delete/newest.h"

namespace howdah {
namespace {

/// Each guarded directory is a walk of its own, with several round trips that cannot overlap.
constexpr std::size_t max_guards = 16;

}  // namespace

Selection::Selection(Location root, std::shared_ptr<const Removal> removal)
    : root_(std::move(root)),
      removal_(std::move(removal)),
      guards_(std::min(max_guards, root_.store->capabilities().metadata_concurrency)) {}

Future<DeleteResult> Selection::start_root(Entry entry, std::optional<std::string> planned_digest) {
  planned_digest_ = std::move(planned_digest);
  WalkStep step{.entry = std::move(entry), .path = root_.path};
  step.entry.relative.clear();
  return start_directory(step);
}

void Selection::start_matches(const Sink& sink) {
  if (const std::optional<std::uint64_t> count = removal_->keep_last) {
    removal_ = removal_->keeping_from(oldest_time_to_keep(*count));
  }
  Walker walker(root_, {.enter = [this](const WalkStep& step) { return enter(step); },
                        .follow_root = false,
                        .enters_most = removal_->searches_all && !removal_->recursive});
  while (WalkStep* step = walker.next()) {
    if (step->leaving) {
      if (step->error) sink(step->entry.path, finished(unsuccessful(step->entry, *step->error)));
    } else if (step->depth > 0 && is_matched(*step) && !is_spared_by_date(*step) &&
               !thinned_.contains(step->entry.relative)) {
      const std::string url = step->entry.path;
      if (Future<DeleteResult> result = start_match(*step); result.valid()) {
        sink(url, std::move(result));
      }
    }
  }
}

/// A walk that went into the trash would find what it had just put there, and delete it for good.
bool Selection::is_trash(const WalkStep& directory) const {
  // The name spares asking the server about every directory of a walk.
  if (removal_->permanent || !directory.path.contains(trash_name)) return false;
  const std::optional<std::string> trash = root_.store->trash_root(directory.path);
  if (!trash) return false;
  const auto leads_into = [&](std::string_view place) {
    return is_within(directory.path, place) && !is_within(root_.path, place);
  };
  // A zone's trash has those of other users beside it.
  const std::string_view above = parent_path(*trash);
  return leads_into(*trash) || (base_name(above) == trash_name && leads_into(above));
}

bool Selection::is_in_thinned(const WalkStep& step) const {
  return !thinned_.empty() && step.depth > 1 &&
         thinned_.contains(std::string(parent_path(step.entry.relative)));
}

/// An entry without a date is no match, so dated ones are still looked for inside it.
bool Selection::is_matched(const WalkStep& step) const {
  const GlobSet& globs = removal_->globs;
  if (is_in_thinned(step)) return !globs.excludes(step.subject());
  const bool is_selected = globs.empty() ? step.depth == (removal_->contents ? 1 : 0)
                                         : step.depth > 0 && globs.selects(step.subject());
  return is_selected && !removal_->is_undated(step.path);
}

bool Selection::is_spared_by_date(const WalkStep& match) const {
  return !is_in_thinned(match) && removal_->is_spared_by_date(match.path);
}

/// Whether something inside the directory could save it.
bool Selection::is_guarded(const WalkStep& directory) const {
  return removal_->age.active() || removal_->globs.may_exclude_below(directory.subject());
}

bool Selection::needs_facts(const WalkStep& directory) const {
  return removal_->budget || needs_digests() || is_guarded(directory);
}

bool Selection::may_hold_matches(const WalkStep& directory) const {
  return !removal_->globs.empty() && removal_->globs.may_select_below(directory.subject()) &&
         !is_trash(directory);
}

/// What cannot be read is passed over here, which only keeps more. The walk that deletes reports
/// it.
Timestamp Selection::oldest_time_to_keep(std::uint64_t count) const {
  const auto is_candidate = [this](const WalkStep& step) {
    return step.depth > 0 && is_matched(step) &&
           (!step.is_directory() || (removal_->recursive && !is_trash(step)));
  };
  const auto search = [&](const WalkStep& step) {
    return !is_candidate(step) && may_hold_matches(step);
  };
  const std::optional<DatePattern>& dates = removal_->dates;
  std::optional<Survey> directories;
  const auto time_of_match = [&](const WalkStep& step) {
    if (dates) return dates->end_of(step.path).value_or(brand_new);
    if (!step.is_directory()) return time_of(step.entry);
    if (!directories) {
      directories.emplace(root_, SurveyOptions{.wanted = is_candidate, .search = search});
    }
    const std::optional<DirectoryFacts> facts = directories->take(step);
    return facts ? facts->time() : brand_new;
  };
  NewestMatches newest(root_.store, count);
  Walker walker(root_, {.enter = search,
                        .follow_root = false,
                        .enters_most = removal_->searches_all && !removal_->recursive});
  while (const WalkStep* step = walker.next()) {
    if (!step->leaving && is_candidate(*step)) newest.add(*step, time_of_match(*step));
  }
  return newest.cutoff();
}

Survey& Selection::survey() {
  if (survey_) return *survey_;
  const auto excludes = [this](const WalkStep& step) {
    return removal_->globs.excludes(step.subject());
  };
  SurveyOptions options{
      .wanted =
          [this](const WalkStep& step) {
            return is_matched(step) && !is_spared_by_date(step) && needs_facts(step) &&
                   !is_trash(step);
          },
      .search =
          [this](const WalkStep& step) { return !is_matched(step) && may_hold_matches(step); },
      .descend =
          [this, excludes](const WalkStep& step) {
            return removal_->age.active() || (needs_facts(step) && !excludes(step));
          },
      .excludes = excludes,
      // Only a directory that holds something excluded is entered.
      .keeps = [this](const WalkStep&) { return removal_->globs.has_exclusions(); },
      .age = removal_->age,
      .digest = needs_digests()};
  return survey_.emplace(root_, std::move(options));
}

bool Selection::enter(const WalkStep& directory) {
  if (!removal_->recursive || !is_matched(directory)) return may_hold_matches(directory);
  if (!removal_->globs.may_exclude_below(directory.subject()) || is_spared_by_date(directory) ||
      is_trash(directory)) {
    return false;
  }
  const DirectoryFacts* facts = survey().find(directory);
  const bool thinned = facts != nullptr && facts->holds_excluded && !facts->unreadable &&
                       removal_->age.passes(facts->time());
  if (thinned) thinned_.insert(directory.entry.relative);
  return thinned;
}

/// Gives no Future for a file that is plainly too new.
Future<DeleteResult> Selection::start_match(WalkStep& step) {
  if (!step.is_directory()) {
    if (!removal_->age.passes(time_of(step.entry))) return {};
    return removal_->start_file({.entry = std::move(step.entry),
                                 .path = step.path,
                                 .trash_root = removal_->trash_for(step.path)});
  }
  if (is_trash(step)) return finished(skipped(std::move(step.entry), skip_reason::trash));
  if (!removal_->recursive) return finished(skipped(std::move(step.entry), skip_reason::directory));
  return start_directory(step);
}

/// Judges a directory by all that it holds, where that matters, and deletes it as a whole.
Future<DeleteResult> Selection::start_directory(WalkStep& step) {
  Target target{
      .entry = step.entry, .path = step.path, .trash_root = removal_->trash_for(step.path)};
  if (!needs_facts(step)) return removal_->start(std::move(target));

  const std::optional<DirectoryFacts> facts = survey().take(step);
  if (!facts) return finished(skipped(std::move(target.entry), skip_reason::changed));
  const bool has_new_file = facts->newest_file && !removal_->age.passes(*facts->newest_file);
  if (facts->unreadable && !has_new_file) {
    const Error error = facts->unreadable->about(
        target.entry.path + ": stays, because not all that it holds can be read");
    return finished(unsuccessful(std::move(target.entry), error));
  }
  if (!removal_->age.passes(facts->time())) {
    return finished(skipped(std::move(target.entry), skip_reason::too_new));
  }
  std::string digest = fmt::format("{:016x}", facts->digest);
  if (planned_digest_ && digest != *planned_digest_) {
    return finished(skipped(std::move(target.entry), skip_reason::changed));
  }
  if (removal_->dry_run) target.digest = std::move(digest);
  target.files = facts->files;
  if (removal_->dry_run || !is_guarded(step)) return removal_->start(std::move(target));
  return guards_.submit([this, target = std::move(target)] {
    return delete_guarded(root_.store, *removal_, target);
  });
}

}  // namespace howdah
