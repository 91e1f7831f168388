// A load up to its commit, which is in staged_commit.cc.

#include "ops/table/staged_load.h"

#include <algorithm>

#include "base/path.h"
#include "ops/table/records.h"
#include "ops/table/recovery.h"
#include "ops/table/set_aside.h"
#include "ops/table/snapshot.h"
#include "store/trash.h"

namespace howdah::table {

StagedLoad::StagedLoad(Location directory, LoadMode mode, Duration patience)
    : store_(std::move(directory.store)),
      directory_(std::move(directory.path)),
      mode_(mode),
      patience_(patience) {
  // Rows loaded into such a partition would stand where its old ones may have to come back.
  while (const std::optional<SetAside> aside = find_set_aside(*store_, directory_)) {
    await_lock(*store_, aside->table, patience_);
  }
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

bool StagedLoad::is_no_data(std::string_view name) {
  return name.starts_with(private_prefix) || name == trash_name;
}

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
  names.push_back(
      fmt::format("{}{}{:05}{}", part_prefix(own_.id), label_, names.size(), extension));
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

}  // namespace howdah::table
