// A listing is not atomic, so a commit may pass through one. Two in a row that agree are trusted.

#include "ops/table/snapshot.h"

#include <algorithm>
#include <iterator>

#include "base/path.h"
#include "ops/table/records.h"
#include "store/staged_writer.h"

namespace howdah::table {
namespace {

struct Look {
  Snapshot snapshot;
  bool locked = false;
};

/// Whether the tree holds a file that is not `unseen`.
bool shows_a_file(Store& store, const std::string& directory,
                  const Unseen& unseen) {  // NOLINT(misc-no-recursion)
  for (const Listed& entry : list_if_any(store, directory)) {
    if (entry.type == EntryType::directory
            ? shows_a_file(store, join_path(directory, entry.name), unseen)
            : !unseen.hides(entry.name, entry.modified)) {
      return true;
    }
  }
  return false;
}

void apply_records(Store& store, Snapshot& snapshot) {
  snapshot.unseen = unseen_by_records(store, snapshot.directory);
  std::erase_if(snapshot.entries, [&](const Listed& entry) {
    if (entry.type != EntryType::directory)
      return snapshot.unseen.hides(entry.name, entry.modified);
    return snapshot.unseen.is_changing && !entry.name.starts_with(private_prefix) &&
           !shows_a_file(store, snapshot.path_of(entry), snapshot.unseen);
  });
}

/// False if the commit moved on meanwhile.
bool apply_transaction(Store& store, Look& look) {
  Snapshot& snapshot = look.snapshot;
  const std::optional<Transaction> transaction = locking_transaction(store, snapshot.directory);
  if (!transaction) {
    return !look.locked || stat_if_any(store, join_path(snapshot.directory, lock_name));
  }
  std::vector<Listed> old = list_if_any(store, transaction->old());
  const std::optional<bool> committed = has_committed(store, *transaction);
  if (!look.locked || !committed) return false;
  if (*committed) return true;
  std::erase_if(snapshot.entries,
                [&](const Listed& entry) { return belongs_to(entry.name, transaction->id); });
  for (Listed& entry : old) entry.set_aside = true;
  snapshot.entries.insert(snapshot.entries.begin(), old.begin(), old.end());
  snapshot.aside = transaction->old();
  snapshot.unseen.loads = {transaction->id};
  return true;
}

/// Nothing if a commit moved on meanwhile.
std::optional<Look> look_at(Store& store, const std::string& directory) {
  Look look{.snapshot = {.directory = directory, .entries = list_all(store, directory)}};
  std::vector<Listed>& entries = look.snapshot.entries;
  look.locked = std::ranges::contains(entries, lock_name, &Listed::name);
  if (!commits_by_record(store, directory)) {
    if (!apply_transaction(store, look)) return std::nullopt;
  } else if (look.locked) {
    apply_records(store, look.snapshot);
  }
  std::erase_if(entries, [](const Listed& entry) {
    return entry.name.starts_with(private_prefix) || entry.name == success_name ||
           entry.name.starts_with(mark_prefix) || entry.name.ends_with(staging_suffix);
  });
  // An entry that moved between the two listings is in both.
  std::ranges::stable_sort(entries, {}, &Listed::name);
  entries.erase(std::ranges::unique(entries, {}, &Listed::name).begin(), entries.end());
  return look;
}

/// Files that other programs add meanwhile do not count against it: a busy directory can be read.
bool agree(const Look& earlier, const Look& later) {
  const std::vector<Listed>& before = earlier.snapshot.entries;
  const std::vector<Listed>& after = later.snapshot.entries;
  if (!std::ranges::includes(after, before, {}, &Listed::name, &Listed::name)) return false;
  std::vector<Listed> added;
  std::ranges::set_difference(after, before, std::back_inserter(added), {}, &Listed::name,
                              &Listed::name);
  if (earlier.locked || later.locked) return added.empty();
  return std::ranges::none_of(added, is_part_name, &Listed::name);
}

}  // namespace

std::string Snapshot::path_of(const Listed& entry) const {
  return join_path(entry.set_aside ? aside : directory, entry.name);
}

Snapshot take_snapshot(Store& store, const std::string& directory) {
  constexpr int max_looks = 30;
  std::optional<Look> earlier;
  for (int looks = 0; looks < max_looks; ++looks) {
    std::optional<Look> later = look_at(store, directory);
    if (earlier && later && agree(*earlier, *later)) return std::move(later->snapshot);
    earlier = std::move(later);
  }
  fail(ErrorCode::changed, "{}: its files keep being removed or replaced; try again later",
       store.url(directory));
}

CommitStamp commit_stamp(Store& store, const std::string& directory) {
  CommitStamp stamp{.modified = store.stat(directory).get().modified};
  if (commits_by_record(store, directory)) {
    stamp.unseen = unseen_by_records(store, directory);
  } else if (const std::optional<Transaction> transaction = locking_transaction(store, directory);
             transaction && has_committed(store, *transaction) != true) {
    stamp.unseen.loads = {transaction->id};
  }
  stamp.success = stat_if_any(store, join_path(directory, success_name)).transform(Listed::from);
  return stamp;
}

bool may_be_mid_commit(Store& store, const std::string& directory) {
  const bool is_held = commits_by_record(store, directory)
                           ? unseen_by_records(store, directory).is_changing
                           : locking_transaction(store, directory).has_value();
  return is_held || !stat_if_any(store, join_path(directory, lock_name));
}

}  // namespace howdah::table
