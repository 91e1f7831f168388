// StagedLoad's commit. The numbers of the steps are those of docs/commit-format.md.

#include <algorithm>
#include <ranges>
#include <set>

#include "base/call_window.h"
#include "base/path.h"
#include "ops/table/recorded_commit.h"
#include "ops/table/recovery.h"
#include "ops/table/staged_load.h"

namespace howdah::table {
namespace {

constexpr std::uint16_t directory_permissions = 0777;
/// How long undoing a commit may go on after cancellation.
constexpr Duration undo_grace = std::chrono::seconds(30);

/// Whether a call that failed with `error` may have taken effect all the same.
bool may_have_acted(const Error& error) {
  return error.code() == ErrorCode::outcome_unknown || error.code() == ErrorCode::cancelled ||
         error.code() == ErrorCode::io;
}

}  // namespace

Committed StagedLoad::commit(bool may_replace) {
  if (new_mark_) {
    files_[""].push_back(next_mark_name(last_mark_, own_.id));
    write_record(*store_, join_path(transaction().fresh(), files_[""].back()), *new_mark_);
  }
  if (by_record()) return commit_into_bucket(may_replace);
  finish_writing();
  if (work_ != work_in(directory_)) {
    if (commit_into_missing()) return {};
    // Someone else made the directory meanwhile.
    prepare_directory();
    store_->rename(work_, work_in(directory_), {}).get();
    work_ = work_in(directory_);
  }
  return commit_into_existing(may_replace);
}

Committed StagedLoad::commit_into_bucket(bool may_replace) {
  RecordedCommit commit{.directory = {store_, directory_},
                        .id = own_.id,
                        .source = transaction().fresh(),
                        .replaces = mode_ == LoadMode::overwrite,
                        .patience = patience_,
                        .check = [&] { check_locked(list_directory(), may_replace); }};
  for (const auto& [below, names] : files_) {
    for (const std::string& name : names) commit.files.push_back(join_path(below, name));
  }
  auto committed = attempt([&] { return commit_by_record(commit); });
  if (failed_with(committed, ErrorCode::outcome_unknown)) fail_unsettled(committed.error());
  const std::optional<Unfinished> unfinished = unwrap(std::move(committed));
  if (unfinished && unfinished->leaves_old_files) {
    fail(ErrorCode::outcome_unknown,
         "{}; the new rows are committed, but readers other than `howdah extract` may still find "
         "old files in {}; run the load again",
         unfinished->cause.message(), store_->url(directory_));
  }
  Committed result{.warning = unfinished ? std::optional(unfinished->cause) : std::nullopt};
  if (new_mark_ && !last_mark_.empty()) {
    std::ignore = attempt([&] { store_->remove(join_path(directory_, last_mark_), false).get(); });
  }
  return result;
}

void StagedLoad::finish_writing() {
  write_record(*store_, transaction().marker(), "");
  // Any release can recover a load of version 1, so it stays that where it can.
  if (new_mark_ || files_.size() > 1) {
    std::string list;
    for (const auto& [below, names] : files_) list.append(below) += '\n';
    write_record(*store_, transaction().directory_list(), list);
    const std::string written = transaction().path;
    own_.version = 2;
    store_->rename(written, transaction().path, {}).get();
  }
  // Creating a file makes its parents, which would hide that the work directory had been removed.
  const auto check = [&](bool is_there) {
    if (is_there) return;
    fail(ErrorCode::changed, "{}: something removed files of this load while it was being written",
         store_->url(work_));
  };
  const std::vector<Listed> top = list_all(*store_, transaction().fresh());
  check(std::ranges::count(top, EntryType::file, &Listed::type) == std::ssize(files_[""]) + 1);
  CallWindow<int, Entry> stats(store_->capabilities().metadata_concurrency,
                               [&](int /*unused*/, Result<Entry> entry) {
                                 check(!failed_with(entry, ErrorCode::not_found));
                                 unwrap(std::move(entry));
                               });
  for (const std::string& part : parts()) {
    if (part.contains('/')) stats.add(0, store_->stat(join_path(transaction().fresh(), part)));
  }
  stats.drain();
  throw_if_cancelled();
}

bool StagedLoad::commit_into_missing() {
  const CleanupScope settle;
  const Result<void> renamed =
      attempt([&] { store_->rename(transaction().fresh(), directory_, {}).get(); });
  if (renamed) return true;
  if (failed_with(renamed, ErrorCode::already_exists)) return false;
  if (!may_have_acted(renamed.error())) throw Error(renamed.error());
  // Once the transaction has moved, the rename has happened or never will.
  const Result<bool> committed = attempt([&] {
    const Transaction closed = own_.in(work_, true);
    store_->rename(transaction().path, closed.path, {}).get();
    return !stat_if_any(*store_, closed.fresh());
  });
  if (!committed) fail_unsettled(renamed.error());
  if (!*committed) {
    fail(renamed.error().code() == ErrorCode::outcome_unknown ? ErrorCode::connection
                                                              : renamed.error().code(),
         "{}; nothing was loaded", renamed.error().message());
  }
  return true;
}

Committed StagedLoad::commit_into_existing(bool may_replace) {
  const Transaction locked = own_.in(join_path(directory_, lock_name));
  bool commit_sent = false;
  const Result<void> done = attempt([&] {
    lock();
    swap_files(locked, may_replace);
    throw_if_cancelled();
    // Step 4: this rename is the commit.
    commit_sent = true;
    store_->rename(locked.marker(), join_path(directory_, success_name), {.overwrite = true}).get();
  });

  // Steps 5 to 8, whether or not the commit came about.
  const CleanupScope cleanup(undo_grace);
  std::optional<bool> closed_as;
  Committed result;
  const Result<void> tidied = attempt([&] {
    closed_as = close_transaction(*store_, directory_, own_);
    if (closed_as) release_transaction(*store_, directory_, own_, *closed_as);
    result.trash = dispose(*store_, directory_, own_.id);
    // Only the last mark counts, so one that stays behind does no harm.
    if (done && new_mark_ && !last_mark_.empty()) {
      std::ignore = store_->remove(join_path(directory_, last_mark_), false).result();
    }
  });
  if (done || closed_as == true) {
    if (!tidied) result.warning = tidied.error();
    return result;
  }
  const Error& error = done.error();
  if (commit_sent && !closed_as && may_have_acted(error)) fail_unsettled(error);
  if (tidied && !closed_as && work_.empty()) {
    fail(ErrorCode::busy, "{}: this load stood still, so another one ended it; nothing was loaded",
         store_->url(directory_));
  }
  if (error.code() != ErrorCode::outcome_unknown) throw Error(error);
  fail(ErrorCode::connection, "{}; nothing was loaded", error.message());
}

void StagedLoad::lock() {
  store_->make_directories(transaction().old(), directory_permissions).get();
  while (true) {
    const Result<void> taken = store_->rename(work_, join_path(directory_, lock_name), {}).result();
    if (!failed_with(taken, ErrorCode::already_exists)) {
      unwrap(taken);
      work_.clear();
      return;
    }
    await_lock(*store_, directory_, patience_);
  }
}

void StagedLoad::check_locked(const std::vector<Listed>& entries, bool may_replace) const {
  check_mode(entries, may_replace);
  if (new_mark_ && mode_ == LoadMode::append && last_mark_name(entries) != last_mark_) {
    fail(ErrorCode::busy,
         "{}: another incremental load got there first, so nothing was loaded; run this one again",
         store_->url(directory_));
  }
}

void StagedLoad::swap_files(const Transaction& locked, bool may_replace) {
  const std::vector<Listed> entries = list_all(*store_, directory_);
  check_locked(entries, may_replace);
  const auto set_aside = [&](const std::string& name) {
    return store_->rename(join_path(directory_, name), join_path(locked.old(), name), {});
  };
  std::vector<std::string> replaced;
  for (const Listed& entry : entries) {
    if (entry.name == success_name) {
      set_aside(entry.name).get();
    } else if (mode_ == LoadMode::overwrite && !is_no_data(entry.name)) {
      replaced.push_back(entry.name);
    }
  }
  for_each_name(*store_, replaced, set_aside);
  for_each_name(*store_, plan_moves(), [&](const std::string& path) {
    return store_->rename(join_path(locked.fresh(), path), join_path(directory_, path), {});
  });
}

std::vector<std::string> StagedLoad::plan_moves() const {
  std::set<std::string_view> there{""};
  CallWindow<std::string_view, Entry> stats(
      store_->capabilities().metadata_concurrency,
      [&](std::string_view below, Result<Entry> entry) {
        if (failed_with(entry, ErrorCode::not_found)) return;
        if (unwrap(entry).type != EntryType::directory) {
          fail(ErrorCode::not_a_directory, "{}: stands where a partition's directory must go",
               entry->path);
        }
        there.insert(below);
      });
  for (const std::string& below : files_ | std::views::keys | std::views::drop(1)) {
    stats.add(below, store_->stat(join_path(directory_, below)));
  }
  stats.drain();
  std::vector<std::string> moves;
  for (const auto& [below, names] : files_) {
    if (there.contains(below)) {
      for (const std::string& name : names) moves.push_back(join_path(below, name));
    } else if (!below.contains('/') || there.contains(below.substr(0, below.rfind('/')))) {
      moves.push_back(below);
    }
  }
  return moves;
}

void StagedLoad::fail_unsettled(const Error& cause) const {
  fail(ErrorCode::outcome_unknown,
       "{}; the load is complete if `howdah extract {} --glob '{}{}*'` gives its rows",
       cause.message(), store_->url(directory_), files_.size() > 1 ? "**/" : "",
       part_prefix(own_.id));
}

}  // namespace howdah::table
