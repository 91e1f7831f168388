#include "ops/delete/deleter.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/call_window.h"
#include "base/give_up.h"
#include "base/json.h"
#include "base/path.h"
#include "base/workload.h"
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

/// A directory has no size of its own, and its time moves when it gains or loses a child.
bool differs(const Entry& entry, const Expected& expected) {
  const bool has_size = entry.type != EntryType::directory;
  return (expected.type && *expected.type != type_name(entry.type)) ||
         (expected.size && has_size && *expected.size != std::to_string(entry.size)) ||
         (expected.modified && expected.modified != entry.modified.transform(iso_time));
}

/// Where a directory is only what its files' names start with, it has gone with the last of them.
void keep_directory(const Location& directory) {
  Store& store = *directory.store;
  if (capabilities_at(store, directory.path).real_directories) return;
  if (!failed_with(store.stat(directory.path).result(), ErrorCode::not_found)) return;
  const Result<void> kept = store.make_directories(directory.path, 0777).result();
  if (!failed_with(kept, ErrorCode::permission_denied)) unwrap(kept);
}

/// What the checks of a path need; it holds no store, so it may end on any thread.
struct NamedPath {
  std::string path;
  std::shared_ptr<const Removal> removal;
  std::optional<Expected> expected;
  bool missing_ok;

  explicit NamedPath(const DeleteRequest& request)
      : path(request.location.path),
        removal(request.removal),
        expected(request.expected),
        missing_ok(request.missing_ok) {}

  [[nodiscard]] DeleteResult unreachable(const Error& error) const {
    if (error.code() == ErrorCode::cancelled) throw_cancelled();
    DeleteResult result = unsuccessful({.path = removal->store->url(path)}, error);
    if (result.status == DeleteStatus::not_found && !missing_ok) result.error = error;
    return result;
  }

  /// An error for a path that was typed. A piped one is only skipped.
  [[nodiscard]] DeleteResult refuse(const Entry& entry, std::string_view reason, ErrorCode code,
                                    std::string_view cause) const {
    if (expected) return skipped(entry, reason);
    return unsuccessful(entry, make_error(code, "{}: {}", entry.path, cause));
  }

  /// The result for an entry that is not to be deleted as a whole; nothing if it may be.
  [[nodiscard]] std::optional<DeleteResult> objection(const Entry& entry) const {
    const bool is_directory = entry.type == EntryType::directory;
    if (is_directory && !removal->recursive) {
      return refuse(entry, skip_reason::directory, ErrorCode::is_a_directory,
                    "is a directory; use --recursive to delete it, --contents to empty it, or "
                    "--glob '*' for its files");
    }
    if (entry.type == EntryType::link && (removal->contents || !removal->globs.empty())) {
      return refuse(entry, skip_reason::link, ErrorCode::not_a_directory,
                    "is a link, which delete never follows; name the directory that it leads to");
    }
    if (removal->contents) {
      return refuse(entry, skip_reason::unmatched, ErrorCode::not_a_directory,
                    "is a file; leave out --contents to delete it");
    }
    if (!removal->globs.selects({entry.relative, path})) {
      return skipped(entry, skip_reason::unmatched);
    }
    if (expected && differs(entry, *expected)) return skipped(entry, skip_reason::changed);
    return objection_by_age(entry);
  }

  [[nodiscard]] std::optional<DeleteResult> objection_by_age(const Entry& entry) const {
    if (removal->dates && removal->is_undated(path)) {
      if (entry.type != EntryType::directory) return skipped(entry, skip_reason::undated);
      return refuse(entry, skip_reason::undated, ErrorCode::usage,
                    fmt::format("does not fit --date-from; for what it holds, add --glob '{}'",
                                removal->dates->glob()));
    }
    // A file that is named with a glob is its only match, and so the newest.
    if (removal->keep_last || removal->is_spared_by_date(path)) {
      return skipped(entry, skip_reason::too_new);
    }
    return std::nullopt;
  }

  /// Deletes an entry without looking inside it.
  Future<DeleteResult> start(Entry entry, Result<std::optional<std::string>> trash_root) const {
    if (entry.type != EntryType::directory) entry.relative = entry.name;
    if (auto result = objection(entry)) return finished(*std::move(result));
    Target target{.entry = std::move(entry), .path = path, .trash_root = std::move(trash_root)};
    return target.entry.type == EntryType::directory ? removal->start(std::move(target))
                                                     : removal->start_file(std::move(target));
  }
};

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
  const Removal& removal = *request.removal;
  Result<Entry> root = request.location.store->stat(named.path).result();
  const bool is_directory = root && root->type == EntryType::directory;
  const bool selects = is_directory && (removal.contents || !removal.globs.empty());

  bool reported = false;
  Selection selection(request.location, request.removal);
  // Twice the store's window, so that one slow answer does not leave it idle.
  Results results((2 * removal_window(*removal.store, named.path)) - 1,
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
      add(url, named.start(*root, removal.trash_for(named.path)));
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
