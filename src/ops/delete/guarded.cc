#include "ops/delete/guarded.h"

#include <ranges>
#include <variant>
#include <vector>

#include "base/call_window.h"
#include "base/path.h"
#include "ops/walk/survey.h"
#include "store/batch_removal.h"

namespace howdah {
namespace {

/// Shorter than the grace of whoever waits for the result.
constexpr std::chrono::seconds grace{3};

class GuardedDirectory {
 public:
  GuardedDirectory(std::shared_ptr<Store> store, const Removal& removal, const Target& target)
      : store_(std::move(store)), removal_(&removal), target_(&target) {}

  DeleteResult run() {
    if (!still_qualifies(target_->path, true)) return changed();
    return target_->trash_root && !*target_->trash_root ? remove_piecemeal() : move_and_check();
  }

 private:
  [[nodiscard]] DeleteResult changed() const {
    return skipped(target_->entry, skip_reason::changed);
  }

  /// By the names that the entry has below the original directory, wherever that is now.
  [[nodiscard]] bool excludes(const WalkStep& step) const {
    return removal_->globs.has_exclusions() &&
           removal_->globs.excludes({join_path(target_->entry.relative, step.entry.relative),
                                     join_path(target_->path, step.entry.relative)});
  }

  [[nodiscard]] bool still_qualifies(const std::string& path, bool ask_for_writers) const {
    const std::optional<DirectoryFacts> facts = survey_whole(
        {store_, path}, {.excludes = [this](const WalkStep& step) { return excludes(step); },
                         .age = removal_->age,
                         .ask_for_writers = ask_for_writers});
    if (!facts) return false;
    if (facts->unreadable) throw Error(*facts->unreadable);
    return !facts->holds_excluded &&
           (!facts->newest_file || removal_->age.passes(*facts->newest_file));
  }

  DeleteResult move_and_check() {
    removal_->admit(*target_);
    throw_if_cancelled();
    const CleanupScope cleanup(grace);
    const std::string moved = settle(removal_->trash.move(target_->path, **target_->trash_root));
    DeleteResult result{.entry = target_->entry,
                        .status = DeleteStatus::trashed,
                        .trash = store_->url(moved),
                        .files = target_->files};
    // It qualified a moment ago, so only what is seen here speaks against it.
    if (attempt([&] { return still_qualifies(moved, false); }).value_or(true)) return result;
    const Result<void> back = attempt([&] { settle(store_->rename(moved, target_->path, {})); });
    if (back) return changed();
    result.error = back.error().about(fmt::format(
        "{}: gained a file that was to stay, and could not be brought back from the trash",
        target_->entry.path));
    return result;
  }

  /// Waits for a change, which may still happen if the wait is given up.
  template <class T>
  T settle(Future<T> change) const {
    Result<Result<T>> ended = attempt([&] { return change.result(); });
    if (ended) return unwrap(*std::move(ended));
    fail(ErrorCode::outcome_unknown, "{}: cancelled before the server answered",
         target_->entry.path);
  }

  DeleteResult remove_piecemeal() {
    removal_->admit(*target_);
    bool begun = false;
    Calls calls(removal_window(*store_, target_->path), [&](std::monostate, Result<void> removed) {
      begun = begun || removed;
      if (failed_with(removed, ErrorCode::not_empty)) throw newcomer();
      if (!failed_with(removed, ErrorCode::not_found)) unwrap(std::move(removed));
    });
    const Result<void> ran =
        attempt([&] { calls.run([&] { remove_directories(remove_files(calls), calls); }); });
    if (ran) {
      return {.entry = target_->entry, .status = DeleteStatus::deleted, .files = target_->files};
    }
    if (!begun && failed_with(ran, ErrorCode::changed)) return changed();
    if (!begun) throw Error(ran.error());
    return unsuccessful(target_->entry,
                        ran.error().about(target_->entry.path + ": only partly deleted"));
  }

  using Calls = CallWindow<std::monostate, void>;
  using DirectoriesByDepth = std::vector<std::vector<std::string>>;

  DirectoriesByDepth remove_files(Calls& calls) {
    DirectoriesByDepth directories;
    Walker walker({store_, target_->path}, {.with_root = true, .follow_root = false});
    while (const WalkStep* step = walker.next()) {
      if (step->error) throw Error(*step->error);
      if (step->leaving) continue;
      if (step->depth == 0 ? !step->is_directory() : excludes(*step)) throw newcomer();
      if (step->is_directory()) {
        directories.resize(std::max(directories.size(), step->depth + 1));
        directories[step->depth].push_back(step->path);
      } else {
        if (!removal_->age.passes(time_of(step->entry))) throw newcomer();
        calls.add({}, remove_listed(*store_, step->path, step->entry, false));
      }
    }
    return directories;
  }

  void remove_directories(const DirectoriesByDepth& directories, Calls& calls) {
    for (const auto& level : std::views::reverse(directories)) {
      calls.drain();
      for (const std::string& path : level) {
        calls.add({}, remove_listed(*store_, path, {.type = EntryType::directory}, false));
      }
    }
  }

  static Error newcomer() {
    return {ErrorCode::changed, "it gained an entry meanwhile, which stays"};
  }

  std::shared_ptr<Store> store_;
  const Removal* removal_;
  const Target* target_;
};

}  // namespace

DeleteResult delete_guarded(const std::shared_ptr<Store>& store, const Removal& removal,
                            const Target& target) {
  Result<DeleteResult> result =
      attempt([&] { return GuardedDirectory(store, removal, target).run(); });
  if (result || failed_with(result, ErrorCode::cancelled)) return unwrap(std::move(result));
  return unsuccessful(target.entry, std::move(result).error());
}

}  // namespace howdah
