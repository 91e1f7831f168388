#include "ops/walk/survey.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/call_window.h"
#include "base/relative_path.h"

namespace howdah {
namespace {

/// Between two waits for the answers about open files.
constexpr std::size_t directories_per_stride = 1024;

bool ask(const SurveyOptions::Question& question, const WalkStep& step, bool otherwise = false) {
  return question ? question(step) : otherwise;
}

/// These are summed, so that a directory's digest is made of those inside it.
std::uint64_t digest_of(const Entry& entry) {
  return std::hash<std::string>()(
      fmt::format("{}/{}/{}/{}{}", entry.name, static_cast<int>(entry.type), entry.size,
                  time_of(entry).time_since_epoch().count(), entry.version));
}

void merge(DirectoryFacts& outer, const DirectoryFacts& inner) {
  outer.newest_file = std::max(outer.newest_file, inner.newest_file);
  outer.newest_directory = std::max(outer.newest_directory, inner.newest_directory);
  outer.files += inner.files;
  outer.digest += inner.digest;
  outer.holds_excluded = outer.holds_excluded || inner.holds_excluded;
  if (!outer.unreadable) outer.unreadable = inner.unreadable;
}

WalkStep top_of(const Location& root) {
  return {.entry = {.type = EntryType::directory}, .path = root.path};
}

}  // namespace

class Survey::Surveyor {
 public:
  Surveyor(const Location& root, SurveyOptions options)
      : store_(root.store.get()),
        options_(std::move(options)),
        asks_(options_.age.active() && options_.ask_for_writers &&
              store_->capabilities().knows_open_files),
        writers_(store_->capabilities().metadata_concurrency,
                 [this](std::string& file, Result<bool> open) { note_writer(file, open); }),
        walker_(root, {.enter = [this](const WalkStep& step) { return enter(step); },
                       .with_root = true,
                       .enters_most = options_.wanted(top_of(root))}) {
    // Before the walk's first step, since that already asks about the root's children.
    if (options_.wanted(top_of(root))) {
      records_.try_emplace("");
    }
  }

  const DirectoryFacts* find(const std::string& relative) {
    for (;; stride()) {
      const auto found = records_.find(relative);
      if (found != records_.end() && (found->second.visited || ended_)) return &found->second.facts;
      if (ended_) return nullptr;
    }
  }

  void forget(const WalkStep& directory) {
    const std::string& relative = directory.entry.relative;
    records_.erase(relative);
    if (directory.entered) return;
    constexpr char after_slash = '/' + 1;
    records_.erase(records_.lower_bound(relative + '/'),
                   records_.lower_bound(relative + after_slash));
  }

 private:
  struct Record {
    DirectoryFacts facts;
    /// Between strides, this means that the facts are final.
    bool visited = false;
  };

  /// Stops only outside wanted directories, and with every answer in.
  void stride() {
    for (std::size_t left = 0; !ended_ && (left < directories_per_stride || !open_.empty());) {
      const WalkStep* step = walker_.next();
      if (step == nullptr) {
        ended_ = true;
      } else if (step->leaving) {
        leave(*step);
        ++left;
      } else if (step->depth == 0 && !step->entered) {
        records_.clear();  // The root is no directory.
      } else {
        visit(*step);
      }
    }
    writers_.drain();
  }

  bool enter(const WalkStep& step) {
    const bool inside = records_.contains(parent_of(step.entry.relative));
    if (!(inside ? ask(options_.descend, step, true) : options_.wanted(step))) {
      return !inside && ask(options_.search, step);
    }
    // Until the walk gets there; a directory that vanishes first is never taken for old.
    records_[step.entry.relative].facts.newest_directory = brand_new;
    return true;
  }

  void visit(const WalkStep& step) {
    if (!open_.empty()) {
      DirectoryFacts& facts = *open_.back();
      const bool excluded = ask(options_.excludes, step);
      facts.holds_excluded = facts.holds_excluded || excluded;
      if (options_.digest) facts.digest += digest_of(step.entry);
      if (!step.is_directory()) {
        facts.files += excluded ? 0 : 1;
        add_file(step, facts);
      }
    }
    if (!step.entered) return;
    if (const auto found = records_.find(step.entry.relative); found != records_.end()) {
      found->second.visited = true;
      found->second.facts.newest_directory = time_of(step.entry);
      open_.push_back(&found->second.facts);
      if (!skippable_ && !ask(options_.complete, step)) skippable_ = step.depth;
    }
  }

  void add_file(const WalkStep& step, DirectoryFacts& facts) {
    facts.newest_file = std::max(facts.newest_file, std::optional(time_of(step.entry)));
    if (options_.age.settles(*facts.newest_file)) {
      if (skippable_) walker_.skip_rest(*skippable_);
    } else if (asks_ && step.entry.type == EntryType::file) {
      writers_.add(step.entry.relative, store_->is_being_written(step.path));
    }
  }

  void leave(const WalkStep& step) {
    if (open_.empty()) return;
    DirectoryFacts& facts = *open_.back();
    open_.pop_back();
    if (step.error) facts.unreadable = std::make_shared<const Error>(*step.error);
    if (skippable_ == step.depth) skippable_.reset();
    if (open_.empty()) return;
    merge(*open_.back(), facts);
    if (!ask(options_.keeps, step)) records_.erase(step.entry.relative);
  }

  /// The answer can come after the file's directories were left, so it goes to each of them.
  void note_writer(std::string relative, const Result<bool>& open) {
    if (open ? !*open : open.error().code() == ErrorCode::not_found) return;
    DirectoryFacts news;
    if (open) {
      news.newest_file = brand_new;
    } else if (ends_walk(open.error())) {
      throw Error(open.error());
    } else {
      news.unreadable = std::make_shared<const Error>(open.error());
    }
    while (!relative.empty()) {
      relative = parent_of(relative);
      if (const auto found = records_.find(relative); found != records_.end()) {
        merge(found->second.facts, news);
      }
    }
  }

  Store* store_;
  SurveyOptions options_;
  bool asks_;
  bool ended_ = false;
  /// By `relative`; the root is under "".
  std::map<std::string, Record> records_;
  /// The facts of the directories that the walk is in, outermost first.
  std::vector<DirectoryFacts*> open_;
  /// The depth of the outermost of them that may be left once its age is settled.
  std::optional<std::size_t> skippable_;
  CallWindow<std::string, bool> writers_;
  Walker walker_;
};

Survey::Survey(const Location& root, SurveyOptions options)
    : surveyor_(std::make_unique<Surveyor>(root, std::move(options))) {}

Survey::~Survey() = default;

const DirectoryFacts* Survey::find(const WalkStep& directory) {
  return surveyor_->find(directory.entry.relative);
}

std::optional<DirectoryFacts> Survey::take(const WalkStep& directory) {
  const DirectoryFacts* found = find(directory);
  if (found == nullptr) return std::nullopt;
  DirectoryFacts facts = *found;
  surveyor_->forget(directory);
  return facts;
}

std::optional<DirectoryFacts> survey_whole(const Location& root, SurveyOptions options) {
  options.wanted = [](const WalkStep&) { return true; };
  return Survey(root, std::move(options)).take(top_of(root));
}

}  // namespace howdah
