// The tree is read in snapshots, not by the walker, whose listings may show half of a commit.

#include "ops/table/select_files.h"

#include <algorithm>
#include <deque>

#include "base/path.h"
#include "base/worker_pool.h"
#include "ops/table/partition_name.h"
#include "ops/table/set_aside.h"
#include "ops/table/snapshot.h"
#include "rows/bytes/file_kind.h"

namespace howdah::table {
namespace {

/// Such as base_0000005 or delta_0000006_0000006_0000.
bool is_acid_directory(std::string_view name) {
  constexpr std::size_t id_digits = 7;
  for (const std::string_view prefix : {"base_", "delta_", "delete_delta_"}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view id = name.substr(prefix.size(), id_digits);
    return id.size() == id_digits && id.starts_with('0') &&
           id.find_first_not_of("0123456789") == std::string_view::npos;
  }
  return false;
}

class Selector {
 public:
  Selector(const Location& root, const Selection& selection)
      : root_(root),
        store_(*root.store),
        selection_(selection),
        pool_(std::min<std::size_t>(store_.capabilities().metadata_concurrency, 16)) {}

  std::vector<TableFile> select(const std::string& top) {
    // One partition of a table may hold files of a load into the whole table.
    for (std::string_view path = top; is_partition_name(base_name(path));) {
      path = parent_path(path);
      const auto stamp = attempt([&] { return commit_stamp(store_, std::string(path)); });
      if (!failed_with(stamp, ErrorCode::permission_denied))
        unseen_.push_back(unwrap(stamp).unseen);
    }
    visit(take_snapshot(store_, top), "", selection_.globs.empty());
    return std::move(files_);
  }

 private:
  struct Choice {
    const Listed* entry;
    std::string relative;
    /// All below this directory is wanted, unless it is excluded.
    bool whole = false;
    Future<Snapshot> below;
  };

  // NOLINTBEGIN(misc-no-recursion): as deep as the tree.

  /// A load into partitions changes many directories, so they are all read again if it moved on.
  void visit(Snapshot snapshot, std::string_view relative, bool whole) {
    const bool is_partitioned = std::ranges::any_of(snapshot.entries, [](const Listed& entry) {
      return entry.type == EntryType::directory && is_partition_name(entry.name);
    });
    if (!is_partitioned && !snapshot.unseen.is_changing) {
      return visit_entries(snapshot, relative, whole);
    }
    constexpr int max_tries = 10;
    const std::size_t files_before = files_.size();
    CommitStamp stamp = commit_stamp(store_, snapshot.directory);
    for (int tries = 0; tries < max_tries; ++tries) {
      snapshot = take_snapshot(store_, snapshot.directory);
      unseen_.push_back(snapshot.unseen);
      const Result<void> visited = attempt([&] { visit_entries(snapshot, relative, whole); });
      unseen_.pop_back();
      if (!failed_with(visited, ErrorCode::changed)) unwrap(visited);
      const CommitStamp before = std::exchange(stamp, commit_stamp(store_, snapshot.directory));
      if (before == stamp) return unwrap(visited);
      files_.resize(files_before);
      sleep_for(tries * std::chrono::milliseconds(20));
    }
    fail(ErrorCode::changed, "{}: loads keep changing it; try again later",
         store_.url(snapshot.directory));
  }

  void visit_entries(const Snapshot& snapshot, std::string_view relative, bool whole) {
    constexpr std::size_t window = 64;
    std::deque<Choice> ahead;
    auto next = snapshot.entries.begin();
    while (next != snapshot.entries.end() || !ahead.empty()) {
      for (; next != snapshot.entries.end() && ahead.size() < window; ++next) {
        if (auto choice = choose(snapshot, *next, relative, whole)) {
          ahead.push_back(*std::move(choice));
        }
      }
      if (ahead.empty()) return;
      Choice& choice = ahead.front();
      if (choice.below.valid()) {
        const auto visited =
            attempt([&] { visit(choice.below.get(), choice.relative, choice.whole); });
        if (failed_with(visited, ErrorCode::not_found)) {
          fail(ErrorCode::changed, "{}: was removed or replaced after it was listed",
               store_.url(snapshot.path_of(*choice.entry)));
        }
        unwrap(visited);
      } else {
        files_.push_back({.path = snapshot.path_of(*choice.entry),
                          .below = std::string(relative),
                          .listed = *choice.entry});
      }
      ahead.pop_front();
    }
  }

  // NOLINTEND(misc-no-recursion)

  [[nodiscard]] bool is_unseen(const Listed& entry) const {
    return entry.type != EntryType::directory &&
           std::ranges::any_of(
               unseen_, [&](const Unseen& each) { return each.hides(entry.name, entry.modified); });
  }

  std::optional<Choice> choose(const Snapshot& snapshot, const Listed& entry,
                               std::string_view parent, bool whole) {
    if ((is_hidden(entry.name) && !selection_.hidden) || is_unseen(entry)) return std::nullopt;
    const std::string path = snapshot.path_of(entry);
    const bool is_directory = entry.type == EntryType::directory;
    if (is_directory && is_acid_directory(entry.name)) {
      fail(ErrorCode::unsupported,
           "{}: Hive ACID tables are not supported; export this one from Hive as text",
           store_.url(path));
    }
    Choice choice{.entry = &entry, .relative = join_path(parent, entry.name)};
    const std::string shown = join_path(root_.path, choice.relative);
    const GlobSubject subject{
        .relative = choice.relative, .path = shown, .is_directory = is_directory};
    const GlobSet& globs = selection_.globs;
    const bool selected = whole ? !globs.excludes(subject) : globs.selects(subject);
    if (!is_directory) {
      // Hadoop's LZO indexer leaves its offsets beside each file.
      if (!selected || entry.name.ends_with(".lzo.index")) return std::nullopt;
      rows::check_extension(store_.url(path), selection_.codec);
      return choice;
    }
    const bool searched = !globs.empty() && globs.may_select_below(subject);
    if (selected && !searched && !selection_.recursive) {
      fail(ErrorCode::is_a_directory,
           "{}: is a directory; give --recursive to read it too, or --glob to leave it out",
           store_.url(path));
    }
    if (!selected && !searched) return std::nullopt;
    choice.whole = selected && selection_.recursive;
    choice.below = pool_.submit([this, path] { return take_snapshot(store_, path); });
    return choice;
  }

  const Location& root_;
  Store& store_;
  const Selection& selection_;
  /// From the commits in the directories above.
  std::vector<Unseen> unseen_;
  std::vector<TableFile> files_;
  WorkerPool pool_;
};

}  // namespace

std::vector<TableFile> select_files(const Location& root, const Selection& selection) {
  Store& store = *root.store;
  const std::optional<SetAside> aside = find_set_aside(store, root.path);
  std::string top = aside ? aside->path : root.path;
  Result<Entry> entry = store.stat(top).result();
  if (entry && entry->type == EntryType::link && !store.is_device(top)) {
    top = store.follow_link(top);
    entry = store.stat(top).result();
  }
  if (unwrap(entry).type == EntryType::directory) {
    return Selector(root, selection).select(top);
  }
  if (!selection.globs.selects({.relative = base_name(root.path), .path = root.path})) return {};
  return {{.path = aside ? top : root.path, .listed = Listed::from(*std::move(entry))}};
}

}  // namespace howdah::table
