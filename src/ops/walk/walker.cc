#include "ops/walk/walker.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "ops/walk/read_ahead.h"

namespace howdah {
namespace {

/// Whether the directory was removed or replaced after its parent was listed.
bool vanished(const Listing& listing) {
  return listing.error && (listing.error->code() == ErrorCode::not_found ||
                           listing.error->code() == ErrorCode::not_a_directory);
}

void throw_if_fatal(const Listing& listing) {
  if (listing.error && ends_walk(*listing.error)) throw Error(*listing.error);
}

/// `join_path` into a string whose memory is used again.
void assign_joined(std::string& path, std::string_view directory, std::string_view relative) {
  path.assign(directory);
  if (!directory.empty() && !directory.ends_with('/')) path += '/';
  path += relative;
}

}  // namespace

bool is_for_any_depth(const std::vector<std::string>& globs) {
  return std::ranges::any_of(globs, [](const std::string& glob) { return glob.starts_with("**"); });
}

bool ends_walk(const Error& error) {
  return error.lost_connection() || error.code() == ErrorCode::unavailable ||
         error.code() == ErrorCode::cancelled;
}

struct Walker::Level {
  Entry directory;
  Listing listing;
  /// The next entry of `listing`.
  std::size_t index = 0;
};

Walker::Walker(Location root, WalkOptions options)
    : root_(std::move(root)), root_url_(root_.url()), options_(std::move(options)) {
  if (options_.with_root || !options_.follow_root) root_stat_ = root_.store->stat(root_.path);
  auto* const flat = dynamic_cast<FlatListing*>(root_.store.get());
  if (flat != nullptr && (options_.enters_most || !options_.enter)) {
    root_tree_ = flat->list_deep(root_.path);
  } else {
    root_page_ = root_.store->list(root_.path);
  }
}

Walker::~Walker() = default;

WalkStep* Walker::next() {
  throw_if_cancelled();
  if ((root_page_.valid() || root_tree_.valid()) && start()) return &step_;
  while (!levels_.empty()) {
    ahead_->poll();
    Level& level = levels_.back();
    if (level.index < level.listing.entries.size()) {
      const std::size_t index = level.index++;
      const bool wanted = !level.listing.entered.empty() && level.listing.entered[index];
      if (visit(std::move(level.listing.entries[index]), wanted)) return &step_;
    } else if (level.listing.more) {
      turn_page(level);
    } else if (leave()) {
      return &step_;
    }
  }
  return nullptr;
}

void Walker::skip_rest(std::size_t depth) {
  if (depth >= levels_.size()) return;
  ahead_->drop_inside(depth);
  for (std::size_t i = depth; i < levels_.size(); ++i) {
    levels_[i].listing = {.error = std::move(levels_[i].listing.error)};
  }
}

std::span<const Entry> Walker::upcoming(std::size_t depth) const {
  const Level& level = levels_.at(depth - 1);
  const std::span entries(level.listing.entries);
  return entries.subspan(std::min(level.index, entries.size()));
}

/// Reads the root. Returns whether it has a step.
bool Walker::start() {
  std::optional<Result<DeepPage>> tree;
  if (root_tree_.valid()) tree = root_tree_.result();
  Result<Page> page =
      tree ? tree->transform([](const auto&) { return Page(); }) : root_page_.result();
  step_.path = root_.path;
  step_.entry.type = EntryType::directory;
  if (root_stat_.valid() || failed_with(page, ErrorCode::not_a_directory)) {
    step_.entry =
        (root_stat_.valid() ? std::move(root_stat_) : root_.store->stat(root_.path)).get();
    if (step_.entry.type == EntryType::link && options_.follow_root) follow_root(step_.entry, page);
  }
  if (step_.entry.type != EntryType::directory) {
    step_.entry.relative = step_.entry.name;
    return true;
  }
  ahead_ = std::make_unique<ReadAhead>(
      root_, [this](std::string_view parent, const Entry& entry, size_t depth) {
        if (!options_.enter) return true;
        describe(question_, parent, Entry(entry));
        question_.depth = depth;
        return options_.enter(question_);
      });
  tree ? ahead_->start_flat(*std::move(tree)) : ahead_->start(std::move(page));
  Listing listing = ahead_->take();
  throw_if_fatal(listing);
  if (vanished(listing) || (listing.error && !options_.with_root)) throw Error(*listing.error);
  step_.entered = true;
  step_.error = listing.error;
  levels_.push_back({.directory = step_.entry, .listing = std::move(listing)});
  return options_.with_root;
}

/// Gives the root what its link leads to, under the link's own name.
void Walker::follow_root(Entry& link, Result<Page>& page) {
  const std::string target = root_.store->follow_link(root_.path);
  Entry entry = root_.store->stat(target).get();
  entry.path = std::move(link.path);
  entry.name = std::move(link.name);
  link = std::move(entry);
  if (link.type == EntryType::directory && !page) page = root_.store->list(target).result();
}

/// Makes the step for an entry of the innermost directory. Returns false if it is gone.
bool Walker::visit(Entry&& entry, bool wanted) {
  describe(step_, levels_.back().directory.relative, std::move(entry));
  step_.leaving = false;
  step_.entered = wanted;
  step_.depth = levels_.size();
  step_.error.reset();
  return !wanted || descend();
}

bool Walker::descend() {
  Listing listing = ahead_->take();
  if (vanished(listing)) return false;
  throw_if_fatal(listing);
  step_.error = listing.error;
  levels_.push_back({.directory = step_.entry, .listing = std::move(listing)});
  return true;
}

void Walker::turn_page(Level& level) {
  level.listing = ahead_->take();
  level.index = 0;
  // A root that was renamed midway must not pass for one that was read to its end.
  if (vanished(level.listing) && levels_.size() > 1) level.listing.error.reset();
  throw_if_fatal(level.listing);
}

/// Closes the innermost directory. Returns whether that has a step.
bool Walker::leave() {
  step_.entry = std::move(levels_.back().directory);
  // Only pages that came packed, so that what is kept has the room for names.
  if (Listing& last = levels_.back().listing; last.entered.empty() && !last.entries.empty()) {
    ahead_->recycle(std::move(last.entries));
  }
  step_.error = std::move(levels_.back().listing.error);
  levels_.pop_back();
  if (levels_.empty() && !options_.with_root) {
    if (step_.error) throw Error(*step_.error);
    return false;
  }
  step_.path = join_path(root_.path, step_.entry.relative);
  step_.leaving = true;
  step_.entered = true;
  step_.depth = levels_.size();
  return true;
}

/// Puts `entry` into `step` and fills in its paths, in the memory that the last ones had.
void Walker::describe(WalkStep& step, std::string_view directory, Entry&& entry) const {
  entry.path.swap(step.entry.path);
  entry.relative.swap(step.entry.relative);
  step.entry = std::move(entry);
  assign_joined(step.entry.relative, directory, step.entry.name);
  assign_joined(step.entry.path, root_url_, step.entry.relative);
  assign_joined(step.path, root_.path, step.entry.relative);
}

}  // namespace howdah
