#include "ops/delete/deleter.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/call_window.h"
#include "base/give_up.h"
#include "base/path.h"
#include "base/workload.h"
#include "ops/delete/named_path.h"
#include "ops/delete/selection.h"
#include "store/batch_removal.h"
#include "store/facet.h"

namespace howdah {
namespace {

using Results = CallWindow<std::string, DeleteResult>;

/// Hands results to `on_result`, and ends the run on an error that every later call would repeat.
Results::Take report_to(Deleter::OnResult on_result) {
  return [on_result = std::move(on_result)](std::string& url, Result<DeleteResult> result) {
    if (failed_with(result, ErrorCode::cancelled)) throw_cancelled();
    if (!result) result = unsuccessful({.path = url}, result.error().about(url));
    on_result(*result);
    if (result->error && ends_walk(*result->error)) throw Error(*result->error);
  };
}

void check_retention(const DeleteOptions& options) {
  if (!options.date_from.empty() && !options.older_than && !options.keep_last) {
    fail(ErrorCode::usage,
         "--date-from says where ages come from; add --older-than or --keep-last");
  }
  if (options.keep_last == 0U) fail(ErrorCode::usage, "--keep-last must be at least 1");
  if (options.keep_last && options.globs.empty() && !options.contents) {
    fail(ErrorCode::usage,
         "--keep-last ranks the matches below a directory, not paths that are named or piped one "
         "by one; give the directory, with --glob or --contents");
  }
}

}  // namespace

void keep_directory(const Location& directory) {
  Store& store = *directory.store;
  if (capabilities_at(store, directory.path).real_directories) return;
  if (!failed_with(store.stat(directory.path).result(), ErrorCode::not_found)) return;
  const Result<void> kept = store.make_directories(directory.path, 0777).result();
  if (!failed_with(kept, ErrorCode::permission_denied)) unwrap(kept);
}

bool DeleteRequest::is_single() const {
  if (removal->contents) return false;
  // Should it be a directory by now, it is skipped as changed.
  if (expected && expected->type == "file") return true;
  const bool looks_inside =
      removal->recursive && (removal->age.active() || removal->budget || removal->dry_run ||
                             (expected && expected->digest));
  return removal->globs.empty() && !looks_inside;
}

bool RecentPaths::add_overlaps(const Location& location) {
  const bool overlaps = std::ranges::any_of(recent_, [&](const Location& other) {
    return other.store == location.store &&
           (is_within(other.path, location.path) || is_within(location.path, other.path));
  });
  if (overlaps) recent_.clear();
  if (recent_.size() == paths_in_flight) recent_.pop_front();
  recent_.push_back(location);
  return overlaps;
}

Deleter::Deleter(const Client& client, std::optional<std::uint64_t> max_files)
    : connections_(&client.connections()),
      budget_(max_files ? std::make_shared<FileBudget>(*max_files) : nullptr) {}

DeleteRequest Deleter::prepare(std::string_view path, const DeleteOptions& options) {
  check_retention(options);
  Location location = connections_->resolve(path, Intent::remove);
  if (location.path == "/") {
    fail(ErrorCode::invalid_path,
         "{}: is the root of its store, which delete refuses; name a "
         "directory in it",
         location.url());
  }
  Store& store = *location.store;
  const Trash& trash = trashes_.try_emplace(&store, store).first->second;
  return {.location = std::move(location),
          .removal = std::make_shared<Removal>(store, trash, options, budget_),
          .missing_ok = options.missing_ok};
}

Future<DeleteResult> Deleter::start(const DeleteRequest& request) {
  const std::string& path = request.location.path;
  Future<Entry> found = give_up_on_cancel(request.location.store->stat(path));
  return found.chain([named = NamedPath(request), trash_root = request.removal->trash_for(path),
                      stop = current_stop_token()](Result<Entry> entry) mutable {
    if (!entry) return finished(named.unreachable(entry.error()));
    const CancelScope scope(stop);
    return named.start(*std::move(entry), std::move(trash_root));
  });
}

bool Deleter::run(const DeleteRequest& request, const OnResult& on_result) {
  const NamedPath named(request);
  const std::string& path = request.location.path;
  const Removal& removal = *request.removal;
  Result<Entry> root = request.location.store->stat(path).result();
  const bool is_directory = root && root->type == EntryType::directory;
  const bool selects = is_directory && (removal.contents || !removal.globs.empty());

  bool reported = false;
  Selection selection(request.location, request.removal);
  // Twice the store's window, so that one slow answer does not leave it idle.
  Results results((2 * removal_window(*removal.store, path)) - 1,
                  report_to([&](const DeleteResult& result) {
                    if (selects && result.reason == skip_reason::too_new) return;
                    reported = true;
                    on_result(result);
                  }));
  const Selection::Sink add = [&](const std::string& url, Future<DeleteResult> result) {
    results.add(url, std::move(result));
  };
  const std::string url = request.location.url();
  results.run([&] {
    if (!root) {
      add(url, finished(named.unreachable(root.error())));
    } else if (!is_directory) {
      add(url, named.start(*root, removal.trash_for(path)));
    } else if (selects) {
      selection.start_matches(add);
    } else {
      std::optional<DeleteResult> objection = named.objection(*root);
      const auto digest = request.expected.and_then(&Expected::digest);
      add(url, objection ? finished(*std::move(objection)) : selection.start_root(*root, digest));
    }
  });
  if (selects && reported && !removal.dry_run) keep_directory(request.location);
  return reported;
}

void Deleter::run_all(const DeleteOptions& options, const OnResult& on_result,
                      const OnNoMatch& on_no_match) {
  if (options.paths.empty()) fail(ErrorCode::usage, "no path to delete is given");
  for (const std::string& path : options.paths) prepare(path, options);
  RecentPaths recent;
  Results results(paths_in_flight, report_to(on_result));
  results.run([&] {
    for (const std::string& path : options.paths) {
      const DeleteRequest request = prepare(path, options);
      if (recent.add_overlaps(request.location) || !request.is_single()) results.drain();
      if (request.is_single()) {
        results.add(request.location.url(), start(request));
      } else if (!run(request, on_result) && on_no_match) {
        on_no_match(request.location.url());
      }
    }
  });
}

void check_max_files(const Client& client, std::uint64_t max_files,
                     const std::function<void(Deleter&, const Deleter::OnResult&)>& count) {
  std::uint64_t files = 0;
  Deleter counter(client, std::numeric_limits<std::uint64_t>::max());
  count(counter, [&](const DeleteResult& result) { files += result.files; });
  if (files <= max_files) return workload.files.expect(files);
  fail(ErrorCode::limit,
       "this would delete {} files, and --max-files is {}; nothing was deleted. See them with "
       "--dry-run in its place",
       files, max_files);
}

void delete_all(const Client& client, const DeleteOptions& options,
                const Deleter::OnResult& on_result, const Deleter::OnNoMatch& on_no_match) {
  if (options.max_files) {
    DeleteOptions trial = options;
    trial.dry_run = true;
    check_max_files(client, *options.max_files, [&](Deleter& counter, const auto& on_counted) {
      counter.run_all(trial, on_counted, {});
    });
  }
  Deleter(client, options.max_files).run_all(options, on_result, on_no_match);
}

void delete_paths(const Client& client, const DeleteOptions& options,
                  const Deleter::OnResult& on_result) {
  std::optional<Error> first;
  const auto note = [&](const DeleteResult& result) {
    if (!first) first = result.error;
    if (on_result) on_result(result);
  };
  delete_all(client, options, note, {});
  if (first) throw Error(*first);
}

}  // namespace howdah
