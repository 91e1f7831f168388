// The tree is read in snapshots, not by the walker, whose listings may show half of a commit.

#include "ops/table/select_files.h"

#include <algorithm>
#include <deque>

#include "base/path.h"
#include "base/worker_pool.h"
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

  std::vector<std::string> select(const std::string& top) {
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

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree.
  void visit(const Snapshot& snapshot, std::string_view relative, bool whole) {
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
        visit(choice.below.get(), choice.relative, choice.whole);
      } else {
        files_.push_back(snapshot.path_of(*choice.entry));
      }
      ahead.pop_front();
    }
  }

  std::optional<Choice> choose(const Snapshot& snapshot, const Listed& entry,
                               std::string_view parent, bool whole) {
    if (is_hidden(entry.name) && !selection_.hidden) return std::nullopt;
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
      if (!selected) return std::nullopt;
      rows::check_extension(store_.url(path));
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
    choice.below = pool_.submit([this, path] { return snapshot_below(path); });
    return choice;
  }

  Snapshot snapshot_below(const std::string& path) {
    auto snapshot = attempt([&] { return take_snapshot(store_, path); });
    if (failed_with(snapshot, ErrorCode::not_found)) {
      fail(ErrorCode::changed, "{}: was removed or replaced after it was listed", store_.url(path));
    }
    return unwrap(std::move(snapshot));
  }

  const Location& root_;
  Store& store_;
  const Selection& selection_;
  std::vector<std::string> files_;
  WorkerPool pool_;
};

}  // namespace

std::vector<std::string> select_files(const Location& root, const Selection& selection) {
  Store& store = *root.store;
  std::string top = root.path;
  Result<Entry> entry = store.stat(top).result();
  if (entry && entry->type == EntryType::link && !store.is_device(top)) {
    top = store.follow_link(top);
    entry = store.stat(top).result();
  }
  if (unwrap(std::move(entry)).type == EntryType::directory) {
    return Selector(root, selection).select(top);
  }
  if (!selection.globs.selects({.relative = base_name(root.path), .path = root.path})) return {};
  return {root.path};
}

}  // namespace howdah::table
