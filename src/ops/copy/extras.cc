#include "ops/copy/extras.h"

#include "base/call_window.h"
#include "base/path.h"
#include "ops/copy/file_copy.h"
#include "ops/walk/walker.h"

namespace howdah {
namespace {

/// Nothing for an entry that has gone by itself.
std::optional<CopyResult> result_of(DeleteResult deleted) {
  CopyResult result{.entry = std::move(deleted.entry),
                    .trash = std::move(deleted.trash),
                    .error = std::move(deleted.error)};
  if (deleted.status == DeleteStatus::not_found) return std::nullopt;
  if (deleted.status == DeleteStatus::deleted) result.status = CopyStatus::deleted;
  if (deleted.status == DeleteStatus::trashed) result.status = CopyStatus::trashed;
  if (deleted.status == DeleteStatus::would_delete) result.status = CopyStatus::would_delete;
  if (deleted.status == DeleteStatus::skipped) {
    result.error = make_error(ErrorCode::changed, "{}: changed during the copy, so it stays",
                              result.entry.path);
  }
  return result;
}

/// With globs a directory may hold what is no business of the copy's, so only files are deleted.
void add_files_below(const Extra& directory, const Location& destination, const CopyFilter& filter,
                     std::vector<Extra>& files) {
  if (!filter.enters(directory.relative)) return;
  const auto relative = [&](const WalkStep& step) {
    return join_path(directory.relative, step.entry.relative);
  };
  Walker walker(
      {.store = destination.store, .path = join_path(destination.path, directory.relative)},
      {.enter = [&](const WalkStep& step) {
        return !CopyFilter::is_no_data(step.entry.name) && filter.enters(relative(step));
      }});
  while (const WalkStep* step = walker.next()) {
    if (step->error) throw Error(*step->error);
    if (!step->is_directory() && !CopyFilter::is_no_data(step->entry.name) &&
        filter.takes(relative(*step), false)) {
      files.push_back({.relative = relative(*step), .entry = Present::of(step->entry)});
    }
  }
}

}  // namespace

void delete_extras(const std::vector<Extra>& extras, const Location& source,
                   const Location& destination, const CopyFilter& filter,
                   const CopyOptions& options, Deleter& deleter, const OnCopyResult& on_result) {
  // An entry that was being replaced while its directory was listed is back by now.
  std::vector<Extra> doomed;
  CallWindow<const Extra*, Entry> asking(
      source.store->capabilities().metadata_concurrency,
      [&](const Extra* extra, Result<Entry> entry) {
        if (!failed_with(entry, ErrorCode::not_found)) {
          unwrap(std::move(entry));
        } else if (extra->entry.type == EntryType::directory && !filter.takes_all()) {
          add_files_below(*extra, destination, filter, doomed);
        } else if (filter.takes(extra->relative, false)) {
          doomed.push_back(*extra);
        }
      });
  for (const Extra& extra : extras)
    asking.add(&extra, source.store->stat(join_path(source.path, extra.relative)));
  asking.drain();
  // If the source as a whole has gone, so has the ground for deleting.
  source.store->stat(source.path).get();

  const auto report = [&](const Extra* extra, Result<DeleteResult> deleted) {
    if (auto result = result_of(unwrap(std::move(deleted)))) {
      result->entry.relative = extra->relative;
      on_result(*result);
    }
  };
  CallWindow<const Extra*, DeleteResult> deleting(paths_in_flight, report);
  deleting.run([&] {
    for (const Extra& extra : doomed) {
      const std::string url = destination.store->url(join_path(destination.path, extra.relative));
      const DeleteRequest request = prepare_removal(deleter, url, extra.entry, options);
      if (request.is_single()) {
        deleting.add(&extra, Deleter::start(request));
      } else {
        deleting.drain();
        Deleter::run(request, [&](const DeleteResult& result) { report(&extra, result); });
      }
    }
  });
}

}  // namespace howdah
