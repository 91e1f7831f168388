// From the walker's steps to what a visitor hears: filters, totals and unreadable directories.
#include <optional>
#include <vector>

#include "base/regex.h"
#include "ops/info/info.h"
#include "ops/walk/walker.h"

namespace howdah {
namespace {

class NameFilters {
 public:
  explicit NameFilters(const InfoOptions& options)
      : directories_(compile(options.dir_filter)),
        files_(compile(options.file_filter)),
        excluded_files_(compile(options.exclude_files)),
        dotted_directories_(options.dotted_dirs),
        dotted_files_(options.dotted_files) {}

  [[nodiscard]] bool show(const Entry& entry) const {
    const std::string& name = entry.name;
    if (entry.type == EntryType::directory) {
      return (dotted_directories_ || !name.starts_with('.')) &&
             (!directories_ || directories_->matches(name));
    }
    return (dotted_files_ || !name.starts_with('.')) && (!files_ || files_->matches(name)) &&
           !(excluded_files_ && excluded_files_->matches(name));
  }

 private:
  static std::optional<Regex> compile(const std::string& pattern) {
    return pattern.empty() ? std::nullopt : std::optional(Regex(pattern));
  }

  std::optional<Regex> directories_;
  std::optional<Regex> files_;
  std::optional<Regex> excluded_files_;
  bool dotted_directories_;
  bool dotted_files_;
};

void add(TreeTotals& sum, const TreeTotals& more) {
  sum.size += more.size;
  sum.files += more.files;
  sum.directories += more.directories;
}

class Summary {
 public:
  Summary(const InfoOptions& options, InfoVisitor& visitor,
          const std::function<void(const Entry&)>& progress)
      : filters_(options),
        recurse_(options.recurse),
        counts_hidden_(options.totals == InfoTotals::all),
        visitor_(&visitor),
        progress_(&progress) {}

  InfoResult run(const Location& root) {
    const auto enter = [this](const WalkStep& step) {
      return recurse_ && (counts_hidden_ || filters_.show(step.entry));
    };
    Walker walker(root, {.enter = enter, .with_root = true, .enters_most = recurse_});
    while (const WalkStep* step = walker.next()) step->leaving ? leave(*step) : arrive(*step);
    return {.totals = levels_.front().totals, .errors = std::move(errors_)};
  }

 private:
  struct Level {
    TreeTotals totals;
    bool shown = true;
    bool readable = true;
    /// Where this directory's part of `unreadable_` starts.
    std::size_t first_unreadable = 0;
  };

  void arrive(const WalkStep& step) {
    const Entry& entry = step.entry;
    const bool shown = step.depth == 0 || (levels_.back().shown && filters_.show(entry));
    if (!shown && !counts_hidden_) return;
    visitor_->counted(entry);
    if (*progress_) (*progress_)(entry);
    if (step.entered) {
      levels_.push_back(
          {.shown = shown, .readable = !step.error, .first_unreadable = unreadable_.size()});
    }
    if (entry.type == EntryType::file) add(levels_.back().totals, {.size = entry.size, .files = 1});
    if (entry.type == EntryType::directory) add(levels_.back().totals, {.directories = 1});
    if (!shown || step.error) return;
    step.entered ? visitor_->enter(entry) : visitor_->leaf({.entry = entry});
  }

  void leave(const WalkStep& step) {
    const Level level = levels_.back();
    levels_.pop_back();
    add(levels_.back().totals, level.totals);
    if (step.error) {
      unreadable_.push_back(step.entry.path);
      errors_.push_back(*step.error);
    }
    if (!level.shown) return;
    const InfoItem item{.entry = step.entry,
                        .totals = level.readable ? std::optional(level.totals) : std::nullopt,
                        .unreadable = std::span(unreadable_).subspan(level.first_unreadable),
                        .error = step.error ? &*step.error : nullptr};
    level.readable ? visitor_->leave(item) : visitor_->leaf(item);
  }

  NameFilters filters_;
  bool recurse_;
  bool counts_hidden_;
  InfoVisitor* visitor_;
  const std::function<void(const Entry&)>* progress_;
  /// One above the root, then the directories that have been entered and not left.
  std::vector<Level> levels_{1};
  std::vector<std::string> unreadable_;
  std::vector<Error> errors_;
};

}  // namespace

InfoResult summarize(const Location& root, const InfoOptions& options, InfoVisitor& visitor,
                     const std::function<void(const Entry&)>& progress) {
  return Summary(options, visitor, progress).run(root);
}

}  // namespace howdah
