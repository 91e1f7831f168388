#include "ops/table/staged_load.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/call_window.h"
#include "base/path.h"
#include "ops/table/recorded_commit.h"
#include "ops/table/recovery.h"
#include "ops/table/snapshot.h"
#include "store/trash.h"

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

/// Whether a load passes over the entry. The root of an encryption zone holds everyone's trash.
bool is_no_data(std::string_view name) {
  return name.starts_with(private_prefix) || name == trash_name;
}

}  // namespace

StagedLoad::StagedLoad(Location directory, LoadMode mode, Duration patience)
    : store_(std::move(directory.store)),
      directory_(std::move(directory.path)),
      mode_(mode),
      patience_(patience) {
  std::optional<Entry> entry = stat_if_any(*store_, directory_);
  if (entry && entry->type == EntryType::link) {
    directory_ = store_->follow_link(directory_);
    entry = stat_if_any(*store_, directory_);
  }
  if (entry && entry->type != EntryType::directory) {
    fail(ErrorCode::not_a_directory, "{}: is a file, and load needs a directory",
         store_->url(directory_));
  }
  if (commits_by_record(*store_, directory_)) own_.version = 3;
  if (entry || by_record()) {
    const std::vector<Listed> entries = prepare_directory();
    if (mode_ == LoadMode::append) {
      adds_to_data_ = !std::ranges::all_of(entries, is_hidden, &Listed::name);
      last_mark_ = last_mark_name(entries);
    }
    work_ = work_in(directory_);
    return;
  }
  // The parent may be huge, and hidden names come early in it, so its first page will do.
  const std::string parent(parent_path(directory_));
  std::vector<Listed> siblings;
  for (Entry& sibling : store_->list(parent).result().value_or(Page{}).entries) {
    siblings.push_back({.name = std::move(sibling.name)});
  }
  sweep(*store_, parent, siblings);
  work_ = work_in(parent);
}

StagedLoad::~StagedLoad() {
  if (work_.empty() || !process_.is_current()) return;
  // What cannot be removed now harms nothing, and a later load sweeps it up.
  std::ignore = attempt([&] {
    const CleanupScope cleanup;
    store_->remove(work_, true).get();
  });
}

/// Without files that an aborted load has left.
std::vector<Listed> StagedLoad::list_directory() const {
  if (!by_record()) return list_all(*store_, directory_);
  std::vector<Listed> entries = list_if_any(*store_, directory_);
  const Unseen unseen = unseen_by_records(*store_, directory_);
  std::erase_if(entries, [&](const Listed& entry) { return unseen.hides(entry.name, {}); });
  return entries;
}

std::vector<Listed> StagedLoad::prepare_directory() {
  if (mode_ == LoadMode::overwrite) {
    const std::optional<std::string> trash = store_->trash_root(directory_);
    const bool is_root =
        store_->mounted_at(directory_).value_or(Location{.path = directory_}).path == "/";
    if (is_root || directory_ == "/" || (trash && is_within(*trash, directory_))) {
      fail(ErrorCode::usage,
           "{}: --overwrite refuses the root, and a directory that holds the trash",
           store_->url(directory_));
    }
  }
  if (by_record()) {
    Records(store_, directory_).await(patience_);
  } else {
    await_lock(*store_, directory_, patience_);
  }
  std::vector<Listed> entries = list_directory();
  sweep(*store_, directory_, entries);
  check_mode(entries, true);
  return entries;
}

void StagedLoad::check_mode(const std::vector<Listed>& entries, bool may_replace) const {
  for (const Listed& entry : entries) {
    if (is_no_data(entry.name)) continue;
    if (mode_ == LoadMode::create) {
      fail(ErrorCode::not_empty, "{}: is not empty (it holds {}); give --append or --overwrite",
           store_->url(directory_), entry.name);
    }
    if (mode_ == LoadMode::overwrite && !may_replace && entry.name != success_name) {
      fail(
          ErrorCode::bad_input,
          "{}: the input has no rows, so nothing was replaced; give --allow-empty if that is right",
          store_->url(directory_));
    }
  }
}

std::unique_ptr<Writer> StagedLoad::add_part(std::string_view extension, const std::string& below) {
  return store_->create(name_part(extension, below), {});
}

std::string StagedLoad::name_part(std::string_view extension, const std::string& below) {
  const std::scoped_lock lock(parts_mutex_);
  for (std::size_t end = below.find('/'); end != std::string::npos;
       end = below.find('/', end + 1)) {
    files_.try_emplace(below.substr(0, end));
  }
  std::vector<std::string>& names = files_[below];
  names.push_back(fmt::format("{}{:05}{}", part_prefix(own_.id), names.size(), extension));
  return join_path(transaction().fresh(), join_path(below, names.back()));
}

Location StagedLoad::holder() const {
  return {.store = store_, .path = std::string(parent_path(work_))};
}

std::vector<std::string> StagedLoad::parts() const {
  std::vector<std::string> paths;
  for (const auto& [below, names] : files_) {
    for (const std::string& name : names) {
      if (is_part_name(name)) paths.push_back(join_path(below, name));
    }
  }
  return paths;
}

std::optional<std::string> StagedLoad::mark() const {
  if (last_mark_.empty()) return std::nullopt;
  const auto text =
      attempt([&] { return read_record(*store_, join_path(directory_, last_mark_)); });
  if (failed_with(text, ErrorCode::not_found)) {
    fail(ErrorCode::busy, "{}: another load is changing it; run this one again",
         store_->url(directory_));
  }
  return unwrap(text);
}

Committed StagedLoad::commit(bool may_replace) {
  if (new_mark_) {
    files_[""].push_back(next_mark_name(last_mark_, own_.id));
    write_record(*store_, join_path(transaction().fresh(), files_[""].back()), *new_mark_);
  }
  if (by_record()) return commit_recorded(may_replace);
  finish_writing();
  if (work_ != work_in(directory_)) {
    if (commit_by_rename()) return {};
    // Someone else made the directory meanwhile.
    prepare_directory();
    store_->rename(work_, work_in(directory_), {}).get();
    work_ = work_in(directory_);
  }
  return commit_in_place(may_replace);
}

Committed StagedLoad::commit_recorded(bool may_replace) {
  RecordedCommit commit{.directory = {store_, directory_},
                        .id = own_.id,
                        .source = transaction().fresh(),
                        .replaces = mode_ == LoadMode::overwrite,
                        .patience = patience_,
                        .check = [&] { check_locked(list_directory(), may_replace); }};
  for (const auto& [below, names] : files_) {
    for (const std::string& name : names) commit.files.push_back(join_path(below, name));
  }
  Result<std::optional<Error>> warning = attempt([&] { return commit_by_record(commit); });
  if (failed_with(warning, ErrorCode::outcome_unknown)) fail_unsettled(warning.error());
  Committed result{.warning = unwrap(std::move(warning))};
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

bool StagedLoad::commit_by_rename() {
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

Committed StagedLoad::commit_in_place(bool may_replace) {
  const Transaction locked = own_.in(join_path(directory_, lock_name));
  bool commit_sent = false;
  const Result<void> done = attempt([&] {
    lock();
    swap_files(locked, may_replace);
    throw_if_cancelled();
    commit_sent = true;
    store_->rename(locked.marker(), join_path(directory_, success_name), {.overwrite = true}).get();
  });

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

/// A subdirectory moves whole where it is new, and else what it holds does.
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
