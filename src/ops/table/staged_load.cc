#include "ops/table/staged_load.h"

#include <algorithm>

#include "base/path.h"
#include "ops/table/recovery.h"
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
  if (entry) {
    prepare_directory();
    work_ = work_path(directory_);
    return;
  }
  // The parent may be huge, and hidden names come early in it, so its first page will do.
  const std::string parent(parent_path(directory_));
  std::vector<Listed> siblings;
  for (Entry& sibling : store_->list(parent).result().value_or(Page{}).entries) {
    siblings.push_back({.name = std::move(sibling.name)});
  }
  sweep(*store_, parent, siblings);
  work_ = work_path(parent);
}

StagedLoad::~StagedLoad() {
  if (work_.empty() || !process_.is_current()) return;
  // What cannot be removed now harms nothing, and a later load sweeps it up.
  std::ignore = attempt([&] {
    const CleanupScope cleanup;
    store_->remove(work_, true).get();
  });
}

std::string StagedLoad::work_path(std::string_view holder) const {
  return join_path(holder, fmt::format("{}{}", work_prefix, id_));
}

void StagedLoad::prepare_directory() {
  if (mode_ == LoadMode::overwrite) {
    const std::optional<std::string> trash = store_->trash_root(directory_);
    if (directory_ == "/" || (trash && is_within(*trash, directory_))) {
      fail(ErrorCode::usage,
           "{}: --overwrite refuses the root, and a directory that holds the trash",
           store_->url(directory_));
    }
  }
  await_lock(*store_, directory_, patience_);
  const std::vector<Listed> entries = list_all(*store_, directory_);
  sweep(*store_, directory_, entries);
  check_mode(entries, true);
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

std::unique_ptr<Writer> StagedLoad::add_part(std::string_view extension) {
  parts_.push_back(fmt::format("{}{:05}{}", part_prefix(id_), parts_.size(), extension));
  return store_->create(join_path(transaction().fresh(), parts_.back()), {});
}

Committed StagedLoad::commit(bool may_replace) {
  finish_writing();
  if (work_ != work_path(directory_)) {
    if (commit_by_rename()) return {};
    // Someone else made the directory meanwhile.
    prepare_directory();
    store_->rename(work_, work_path(directory_), {}).get();
    work_ = work_path(directory_);
  }
  return commit_in_place(may_replace);
}

void StagedLoad::finish_writing() {
  store_->create(transaction().marker(), {})->commit();
  // Creating a file makes its parents, which would hide that the work directory had been removed.
  if (list_all(*store_, transaction().fresh()).size() != parts_.size() + 1) {
    fail(ErrorCode::changed, "{}: something removed files of this load while it was being written",
         store_->url(work_));
  }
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
    const Transaction closed = Transaction::in(work_, id_, true);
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
  const Transaction locked = Transaction::in(join_path(directory_, lock_name), id_);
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
    closed_as = close_transaction(*store_, directory_, id_);
    if (closed_as) release_transaction(*store_, directory_, id_, *closed_as);
    result.trash = dispose(*store_, directory_, id_);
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

void StagedLoad::swap_files(const Transaction& locked, bool may_replace) {
  const std::vector<Listed> entries = list_all(*store_, directory_);
  check_mode(entries, may_replace);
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
  for_each_name(*store_, parts_, [&](const std::string& name) {
    return store_->rename(join_path(locked.fresh(), name), join_path(directory_, name), {});
  });
}

void StagedLoad::fail_unsettled(const Error& cause) const {
  fail(ErrorCode::outcome_unknown,
       "{}; the load is complete if `howdah extract {} --glob '{}*'` gives its rows",
       cause.message(), store_->url(directory_), part_prefix(id_));
}

}  // namespace howdah::table
