#include "ops/copy/file_copy.h"

#include <algorithm>

#include "base/json.h"
#include "base/path.h"
#include "base/workload.h"
#include "ops/copy/compare.h"
#include "ops/copy/overlap.h"
#include "ops/copy/preserve.h"
#include "store/facet.h"
#include "store/lookups.h"
#include "store/server_copy.h"

namespace howdah {
namespace {

std::optional<Present> look_up(const FileToCopy& file) {
  if (file.directory) {
    const TargetDirectory::Entries& entries = file.directory->entries();
    const auto found = entries.find(base_name(file.target.path));
    return found == entries.end() ? std::nullopt : std::optional(found->second);
  }
  return stat_if_any(*file.target.store, file.target.path).transform(Present::of);
}

/// Whether nothing is at its target, nor left beside it. False also if that cannot be told.
bool is_new(const FileToCopy& file) {
  const auto is_free = [&] {
    return !look_up(file) && file.directory->leftovers_of(file.entry.name).empty();
  };
  return attempt(is_free).value_or(false);
}

auto second_of(std::optional<Timestamp> time) {
  return std::chrono::floor<std::chrono::seconds>(time.value_or(Timestamp()));
}

[[noreturn]] void refuse_open_file(const Location& source) {
  fail(ErrorCode::busy, "{}: is still being written; copy it once it is finished", source.url());
}

/// Whether the store has made the copy itself. A small file takes fewer requests by way of here.
bool copy_inside_store(const Location& source, const Entry& entry, const Location& target,
                       bool replace) {
  constexpr std::uint64_t least_size = std::uint64_t{1} << 20U;
  if (entry.size < least_size) return false;
  const auto from = find_facet<ServerCopy>(source);
  const auto to = find_facet<ServerCopy>(target);
  if (!from || !to || from->store != to->store) return false;
  Future<void> copied = (*from)->copy_file(from->path, to->path, replace);
  // The store stops when this thread is cancelled, and then tells whether the copy is there.
  const CleanupScope settle;
  copied.get();
  return true;
}

/// With an ACL, the group's digit is a mask and is meant for no group.
std::string group_meant_by(const Entry& entry) { return entry.has_acl ? "/" : entry.group; }

CopyResult settled_as(CopyResult result, const Result<void>& settled) {
  if (failed_with(settled, ErrorCode::cancelled)) throw_cancelled();
  if (!settled) {
    result.status = CopyStatus::failed;
    result.error = settled.error();
  }
  return result;
}

/// Gives where it went in the trash, if it did.
std::string remove_source(const FileToCopy& file, const DeleteRequest& removal) {
  if (file.source.store->is_being_written(file.source.path).get()) refuse_open_file(file.source);
  throw_if_cancelled();
  const CleanupScope settle;
  DeleteResult removed = Deleter::start(removal).get();
  if (removed.error) throw *std::move(removed.error);
  if (removed.status == DeleteStatus::skipped) {
    fail(ErrorCode::changed, "{}: changed after it was copied, so it stays", file.source.url());
  }
  return std::move(removed.trash);
}

}  // namespace

FileCopy::FileCopy(const CopyOptions& options)
    : options_(options), throttle_(options.bandwidth), copier_([this](std::uint64_t bytes) {
        if (options_.progress) options_.progress(bytes);
        throttle_.pass(bytes);
      }) {
  using enum Attribute;
  for (const Attribute attribute : {times, owner, group, mode, acl, extended}) {
    if (options.preserve && !std::ranges::contains(options.not_preserved, attribute))
      attributes_.push_back(attribute);
  }
}

CopyResult FileCopy::run(const FileToCopy& file) {
  CopyResult result{.entry = file.entry, .target = file.target.url()};
  const Result<void> settled = attempt([&] { settle(file, result); });
  return settled_as(std::move(result), settled);
}

std::optional<Future<CopyResult>> FileCopy::start_if_small(const FileToCopy& file) {
  // Only a file of a tree has receipts, and only if it is neither moved nor verified by checksum.
  if (file.receipts == nullptr || file.outcome || options_.dry_run || !attributes_.empty() ||
      !small_.suits(file.entry, file.target) || !is_new(file)) {
    return std::nullopt;
  }
  const auto subject =
      attempt([&] { return Receipts::subject_of(file.source, file.entry, file.target); });
  if (!subject) return std::nullopt;
  const auto prepare = [directory = file.directory, at = file.source](const SourceFile& source) {
    if (source.reader().may_grow()) refuse_open_file(at);
    directory->make();
    return StagedOptions{.create = {.permissions = source.permissions()},
                         .group = group_meant_by(source.entry()),
                         .was_free = true};
  };
  Future<void> copy = small_.start(
      {.source = file.source, .entry = file.entry, .target = file.target, .prepare = prepare});
  return copy.map([entry = file.entry, target = file.target, receipts = file.receipts,
                   subject = *subject](const Result<void>& copied) {
    if (copied) std::ignore = attempt([&] { receipts->add_new(subject, target); });
    return settled_as({.entry = entry, .status = CopyStatus::copied, .target = target.url()},
                      copied);
  });
}

void FileCopy::settle(const FileToCopy& file, CopyResult& result) {
  if (file.outcome) {
    result.status = unwrap(*file.outcome);
    if (file.receipts != nullptr)
      file.receipts->add_new(Receipts::subject_of(file.source, file.entry, file.target),
                             file.target);
    return finish(file, result);
  }
  Location source = file.source;
  Entry entry = file.entry;
  if (entry.type == EntryType::link) {
    source.path = source.store->follow_link(source.path);
    entry = source.store->stat(source.path).get();
    // A move could take away the file before, or while, its link is followed.
    if (entry.type != EntryType::file || file.removal) {
      fail(ErrorCode::unsupported,
           "{}: is a link, and only links to files are copied, and none moved; leave it out with "
           "--glob",
           file.source.url());
    }
  }
  const std::optional<Present> there = look_up(file);
  if (there && there->type != EntryType::file) {
    fail(ErrorCode::already_exists,
         "{}: is a {}, but its source is a file; name the copy itself, or delete this first",
         result.target, type_name(there->type));
  }
  const bool same = there && is_same(file, source, entry, *there);
  if (there && !same && !options_.update) {
    fail(ErrorCode::already_exists, "{}: differs from its source; --update replaces it",
         result.target);
  }
  using enum CopyStatus;
  if (options_.dry_run) {
    result.status = same ? skipped : would_copy;
    if (file.removal) result.status = would_move;
    return;
  }
  // A file is also the same as itself, which a mount can show under another path.
  if (same && options_.move && second_of(entry.modified) == second_of(there->modified))
    refuse_same_file(source, file.target);
  if (!same) {
    if (file.directory && file.target.store->capabilities().real_directories)
      file.directory->make();
    const Receipts::Subject subject = Receipts::subject_of(source, entry, file.target);
    transfer(source, entry, file.target, there.has_value());
    if (file.receipts != nullptr) file.receipts->add_new(subject, file.target);
  } else if (!attributes_.empty()) {
    preserve_attributes(source, entry, file.target, attributes_);
  }
  result.status = same ? skipped : copied;
  finish(file, result);
}

void FileCopy::finish(const FileToCopy& file, CopyResult& result) {
  if (file.removal) {
    result.trash = remove_source(file, *file.removal);
    result.status = CopyStatus::moved;
  }
  // Of a run that was killed. Should one still be at work, it fails and has changed nothing.
  for (const std::string& name : file.directory ? file.directory->leftovers_of(file.entry.name)
                                                : std::vector<std::string>()) {
    std::ignore = attempt([&] {
      file.target.store->remove(join_path(parent_path(file.target.path), name), false).get();
    });
  }
}

bool FileCopy::has_receipt(const FileToCopy& file) {
  const std::optional<Present> there = file.receipts != nullptr ? look_up(file) : std::nullopt;
  return there &&
         file.receipts->has(Receipts::subject_of(file.source, file.entry, file.target), *there);
}

bool FileCopy::is_same(const FileToCopy& file, const Location& source, const Entry& entry,
                       const Present& there) {
  if (entry.size != there.size) return false;
  const Receipts::Subject subject = Receipts::subject_of(source, entry, file.target);
  if (file.receipts != nullptr && file.receipts->has(subject, there)) return true;
  // Times are no ground for deleting a source.
  const bool trusts_times = !options_.move && !file.is_alone &&
                            std::ranges::contains(attributes_, Attribute::times) &&
                            !share_checksums(source, file.target);
  if (trusts_times && entry.modified && entry.modified == there.modified) return true;
  if (!have_same_content(source, file.target, on_read_)) return false;
  if (file.receipts != nullptr) file.receipts->add(subject, there);
  return true;
}

void FileCopy::transfer(const Location& source, const Entry& entry, const Location& target,
                        bool replace) {
  if (options_.bandwidth == 0 && copy_inside_store(source, entry, target, replace)) {
    if (options_.move) verify(source, target, target);
    workload.bytes.advance(entry.size);
    if (options_.progress) options_.progress(entry.size);
    return;
  }
  const SourceFile file(source, entry);
  if (file.reader().may_grow()) refuse_open_file(source);
  // Every store checks the bytes on their way. The stored result is checked too where that is
  // cheap, and where the source is about to go.
  const bool verifies = options_.move || share_checksums(source, target);
  bool inspected = false;
  const auto inspect = [&](const std::string& path) {
    inspected = true;
    const Location copy{.store = target.store, .path = path};
    if (verifies) verify(source, copy, target);
    if (!attributes_.empty()) preserve_attributes(source, entry, copy, attributes_);
  };
  copier_.copy(file, target,
               {.replace = replace,
                .group = group_meant_by(entry),
                .inspect = inspect,
                .was_free = !replace});
  if (!inspected) inspect(target.path);
}

void FileCopy::verify(const Location& source, const Location& copy, const Location& target) {
  if (have_same_content(source, copy, on_read_)) return;
  fail(ErrorCode::changed,
       "{}: does not match {}, which may have changed meanwhile; run the copy again", target.url(),
       source.url());
}

DeleteRequest prepare_removal(Deleter& deleter, const std::string& url, const Present& entry,
                              const CopyOptions& options) {
  DeleteRequest request = deleter.prepare(url, {.recursive = entry.type == EntryType::directory,
                                                .dry_run = options.dry_run,
                                                .permanent = options.permanent,
                                                .missing_ok = true});
  request.expected = {.type = std::string(type_name(entry.type))};
  if (entry.type != EntryType::directory) {
    request.expected->size = std::to_string(entry.size);
    request.expected->modified = entry.modified.transform(iso_time);
  }
  return request;
}

}  // namespace howdah
