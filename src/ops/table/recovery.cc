#include "ops/table/recovery.h"

#include <algorithm>
#include <ranges>
#include <variant>

#include "base/call_window.h"
#include "base/path.h"
#include "base/text.h"
#include "base/time.h"
#include "ops/table/records.h"
#include "store/batch_removal.h"
#include "store/trash.h"

namespace howdah::table {
namespace {

/// For steps that another process may have taken already.
Future<void> unless_gone(Future<void> call) {
  return call.map([](Result<void> result) {
    if (!failed_with(result, ErrorCode::not_found)) unwrap(std::move(result));
  });
}

std::string done_path(std::string_view directory, std::string_view id) {
  return join_path(directory, fmt::format("{}{}", done_prefix, id));
}

/// An empty lock is free, and removing it can never take a held one.
void remove_empty_lock(Store& store, const std::string& directory) {
  remove_if_empty(store, join_path(directory, lock_name));
}

/// The subdirectories that the load has files in, and those above them; the deepest come first.
std::vector<std::string> subdirectories_of(Store& store, const Transaction& transaction) {
  const Result<std::string> list =
      attempt([&] { return read_record(store, transaction.directory_list()); });
  if (failed_with(list, ErrorCode::not_found)) return {};
  const std::string text = unwrap(list);
  std::vector<std::string> paths;
  for (const std::string_view line : split(text, '\n') | std::views::reverse) {
    if (!line.empty()) paths.emplace_back(line);
  }
  return paths;
}

void remove_own_files(Store& store, const std::string& directory, std::string_view id) {
  auto entries = attempt([&] { return list_if_any(store, directory); });
  if (failed_with(entries, ErrorCode::not_a_directory)) return;
  std::vector<std::string> names;
  for (Listed& entry : unwrap(std::move(entries))) {
    if (belongs_to(entry.name, id)) names.push_back(std::move(entry.name));
  }
  for_each_name(store, names, [&](const std::string& name) {
    return unless_gone(store.remove(join_path(directory, name), false));
  });
}

Future<void> put_back(Store& store, const std::string& directory, const Transaction& transaction,
                      std::string_view name) {
  return unless_gone(
      store.rename(join_path(transaction.old(), name), join_path(directory, name), {}));
}

/// Only an empty directory gives way. Whether anything else was meant to add to the old rows or to
/// replace them, only its writer knows.
void put_back_where_taken(Store& store, const std::string& directory,
                          const Transaction& transaction, const std::string& name) {
  const std::string aside = join_path(transaction.old(), name);
  const std::string path = join_path(directory, name);
  if (!stat_if_any(store, aside)) return;
  const std::optional<Entry> there = stat_if_any(store, path);
  if (there && there->type == EntryType::directory) remove_if_empty(store, path);
  const Result<void> back = put_back(store, directory, transaction, name).result();
  if (!failed_with(back, ErrorCode::already_exists)) return unwrap(back);
  fail(ErrorCode::already_exists,
       "{}: was made anew while a load that did not commit kept the old one at {}; move one of "
       "them out of the table, and run this again",
       store.url(path), store.url(aside));
}

void undo(Store& store, const std::string& directory, const Transaction& transaction) {
  for (const std::string& below : subdirectories_of(store, transaction)) {
    const std::string path = join_path(directory, below);
    remove_own_files(store, path, transaction.id);
    // One that is still in the transaction was not the load's to make.
    if (stat_if_any(store, join_path(transaction.fresh(), below))) continue;
    const std::optional<Entry> entry = stat_if_any(store, path);
    if (entry && entry->type == EntryType::directory) remove_if_empty(store, path);
  }
  remove_own_files(store, directory, transaction.id);

  std::vector<std::string> names;
  for (Listed& entry : list_if_any(store, transaction.old())) {
    if (entry.name != success_name) names.push_back(std::move(entry.name));
  }
  const Result<void> back = attempt([&] {
    for_each_name(store, names, [&](const std::string& name) {
      return put_back(store, directory, transaction, name);
    });
  });
  if (failed_with(back, ErrorCode::already_exists)) {
    for (const std::string& name : names) put_back_where_taken(store, directory, transaction, name);
  } else {
    unwrap(back);
  }
  const Result<void> marked = put_back(store, directory, transaction, success_name).result();
  if (!failed_with(marked, ErrorCode::already_exists)) unwrap(marked);
}

/// The URL that it got there; nothing if there is no trash, or someone else was faster.
std::string move_to_trash(Store& store, const std::string& path) {
  const Trash trash(store);
  const std::optional<std::string> root = trash.root_for(path);
  if (!root) return {};
  const Result<std::string> moved = trash.move(path, *root).result();
  return failed_with(moved, ErrorCode::not_found) ? "" : store.url(unwrap(moved));
}

}  // namespace

void remove_if_empty(Store& store, const std::string& directory) {
  const Result<void> removed =
      unless_gone(remove_listed(store, directory, {.type = EntryType::directory}, false)).result();
  if (!failed_with(removed, ErrorCode::not_empty)) unwrap(removed);
}

void for_each_name(Store& store, const std::vector<std::string>& names,
                   const std::function<Future<void>(const std::string&)>& call) {
  CallWindow<std::monostate, void> calls(store.capabilities().metadata_concurrency,
                                         [](auto, Result<void> done) { unwrap(std::move(done)); });
  for (const std::string& name : names) calls.add({}, call(name));
  calls.drain();
}

std::optional<bool> close_transaction(Store& store, const std::string& directory,
                                      const Transaction& load) {
  const std::string lock = join_path(directory, lock_name);
  const Transaction closed = load.in(lock, true);
  unless_gone(store.rename(load.in(lock).path, closed.path, {})).get();
  return has_committed(store, closed);
}

void release_transaction(Store& store, const std::string& directory, const Transaction& load,
                         bool committed) {
  const Transaction closed = load.in(join_path(directory, lock_name), true);
  if (!committed) undo(store, directory, closed);
  unless_gone(store.rename(closed.path, done_path(directory, load.id), {})).get();
  remove_empty_lock(store, directory);
}

std::string dispose(Store& store, const std::string& directory, const std::string& id) {
  const Transaction done{.id = id, .path = done_path(directory, id)};
  const std::vector<Listed> old = list_if_any(store, done.old());
  std::string trash;
  if (std::ranges::any_of(old, [](const Listed& entry) { return entry.name != success_name; })) {
    if (stat_if_any(store, done.marker())) {
      // Never committed. A local rename that was under way at the close can land after the undo.
      undo(store, directory, done);
    } else {
      trash = move_to_trash(store, done.old());
    }
  }
  unless_gone(store.remove(done.path, true)).get();
  return trash;
}

void await_lock(Store& store, const std::string& directory, Duration patience) {
  std::optional<Timestamp> last_change;
  Deadline give_up = Clock::now() + patience;
  while (const std::optional<Transaction> holder = locking_transaction(store, directory)) {
    const std::optional<Timestamp> changed = store.stat(directory).get().modified;
    if (std::exchange(last_change, changed) != changed) give_up = Clock::now() + patience;
    // The store's clock may differ from ours, so it spares the wait only by a wide margin.
    const bool long_dead = changed && *changed + std::chrono::minutes(10) < current_time();
    if (!long_dead && Clock::now() < give_up) {
      sleep_for(std::chrono::milliseconds(20));
    } else if (const std::optional<bool> committed = close_transaction(store, directory, *holder)) {
      release_transaction(store, directory, *holder, *committed);
    }
  }
  if (stat_if_any(store, join_path(directory, lock_name))) remove_empty_lock(store, directory);
}

void sweep(Store& store, const std::string& directory, const std::vector<Listed>& entries) {
  const std::string recent = earliest_load_id(current_time() - std::chrono::weeks(1));
  for (const Listed& entry : entries) {
    const bool is_work = entry.name.starts_with(work_prefix);
    if (!is_work && !entry.name.starts_with(done_prefix)) continue;
    const std::string id = entry.name.substr((is_work ? work_prefix : done_prefix).size());
    if (is_work && id >= recent) continue;
    // Another user's leftovers, say, must not stop this load.
    std::ignore = attempt([&] {
      // There, a load that does still live fails when it misses a file.
      if (commits_by_record(store, directory)) {
        if (is_work) store.remove(join_path(directory, entry.name), true).get();
        return;
      }
      // In one step, so that a load that does still live cannot commit a part of its files.
      if (is_work)
        store.rename(join_path(directory, entry.name), done_path(directory, id), {}).get();
      dispose(store, directory, id);
    });
    throw_if_cancelled();
  }
}

}  // namespace howdah::table
