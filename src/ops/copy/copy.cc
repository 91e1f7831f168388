// A copy goes in phases, and a failure in one keeps what depends on it from happening: the files;
// then deletions; then `_SUCCESS` markers; last the directories' own attributes.

#include "ops/copy/copy.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "base/call_window.h"
#include "base/path.h"
#include "base/worker_pool.h"
#include "base/workload.h"
#include "connection/connections.h"
#include "ops/copy/compare.h"
#include "ops/copy/extras.h"
#include "ops/copy/file_copy.h"
#include "ops/copy/overlap.h"
#include "ops/copy/preserve.h"
#include "ops/table/snapshot.h"
#include "ops/walk/walker.h"
#include "store/attributes.h"
#include "store/facet.h"

namespace howdah {
namespace {

std::size_t transfers_between(const Location& one, const Location& other) {
  return std::max(one.store->capabilities().transfer_concurrency,
                  other.store->capabilities().transfer_concurrency);
}

Location below(const Location& root, std::string_view relative) {
  return {.store = root.store, .path = join_path(root.path, relative)};
}

class Copy {
 public:
  Copy(const Client& client, const CopyOptions& options, Location source, Location destination,
       const OnCopyResult& on_result)
      : options_(options),
        source_(std::move(source)),
        destination_(std::move(destination)),
        on_result_(on_result),
        filter_(options.globs, source_.path),
        age_(options.older_than),
        deleter_(client, std::nullopt),
        receipts_(source_, destination_, options),
        files_(options),
        pool_(transfers_between(source_, destination_)),
        small_pool_(small_files_at_once(*source_.store, *destination_.store)),
        // Room for small files to pass a large one.
        tasks_(64 * transfers_between(source_, destination_),
               [this](std::shared_ptr<Level>& left, Result<Outcome> outcome) {
                 take(left, std::move(outcome));
               }) {}

  void copy_file(Entry entry) {
    if (!options_.dry_run)
      refuse_hidden_overlap(
          source_, destination_,
          {.store = destination_.store, .path = std::string(parent_path(destination_.path))});
    entry.relative = entry.name;
    if (GlobSet(options_.globs).selects({.relative = entry.name, .path = source_.path}) &&
        age_.passes(time_of(entry))) {
      tasks_.run([&] {
        start({.source = source_,
               .entry = std::move(entry),
               .target = destination_,
               .is_alone = true});
      });
    }
  }

  void copy_tree(const DealFiles& deal) {
    deals_out_ = deal && !options_.dry_run;
    tasks_.run([this] { walk(); });
    if (!dealt_.empty()) tasks_.run([&] { deal_out(deal); });
    if (options_.delete_extra) delete_what_the_source_lacks();
    tasks_.run([this] {
      for (FileToCopy& marker : markers_) start_marker(std::move(marker));
    });
    receipts_.save(!has_failed_);
    if (!options_.dry_run) finish_directories();
    if (!options_.dry_run && options_.move) keep_directory(source_);
  }

 private:
  using Outcome = std::optional<CopyResult>;

  /// A directory that the walk is in.
  struct Level {
    std::shared_ptr<TargetDirectory> target;
    bool is_empty = true;
    /// Why the rest of it was passed over.
    std::optional<Error> refusal;
    /// What the source has there, for `--delete`.
    std::unordered_set<std::string> names;
  };

  [[nodiscard]] bool enters(const Entry& directory) const {
    // A job whose files were taken away would commit without them, and succeed.
    if (options_.move && CopyFilter::is_job_staging(directory.name)) return false;
    return !CopyFilter::is_no_data(directory.name) && filter_.enters(directory.relative);
  }

  void walk() {
    const SearchForWork search;
    Walker walker(source_, {.enter = [this](const WalkStep& step) { return enters(step.entry); },
                            .with_root = true});
    while (WalkStep* step = walker.next()) {
      if (step->leaving) {
        leave(*step);
        continue;
      }
      if (!levels_.empty()) {
        levels_.back()->is_empty = false;
        if (options_.delete_extra) levels_.back()->names.insert(step->entry.name);
      }
      if (step->entered) {
        enter(*step);
      } else if (step->is_directory() && step->entry.name == table::lock_name) {
        levels_.back()->refusal = refusal_for_lock(std::string(parent_path(step->path)));
        if (levels_.back()->refusal) walker.skip_rest(step->depth - 1);
      } else if (!step->is_directory() && !CopyFilter::is_no_data(step->entry.name)) {
        visit_file(*step);
      }
    }
  }

  /// While a load commits, the table is not what its directory lists. The lock's name sorts early.
  std::optional<Error> refusal_for_lock(const std::string& directory) {
    const auto is_held =
        attempt([&] { return table::may_be_mid_commit(*source_.store, directory); });
    if (!is_held) return is_held.error();
    if (!*is_held) return std::nullopt;
    return make_error(ErrorCode::busy,
                      "{0}: a load is committing there; copy it again, and if that load was "
                      "killed, first run `howdah load {0} --append </dev/null`",
                      source_.store->url(directory));
  }

  void enter(const WalkStep& step) {
    const auto parent = levels_.empty() ? nullptr : levels_.back()->target;
    const auto target = std::make_shared<TargetDirectory>(below(destination_, step.entry.relative),
                                                          step.entry, parent);
    levels_.push_back(std::make_shared<Level>(target));
    if (parent) return;
    if (step.error) throw Error(*step.error);
    target->entries();
    if (options_.dry_run) return;
    if (destination_.store->capabilities().real_directories) target->make();
    refuse_hidden_overlap(source_, destination_, destination_);
  }

  void visit_file(WalkStep& step) {
    if (!filter_.takes(step.entry.relative, false)) return;
    has_files_ |= step.entry.name != table::success_name;
    if (!age_.passes(time_of(step.entry))) {
      // The directories above it are not whole without it.
      note_incomplete(step.entry.relative);
      return;
    }
    FileToCopy file{.source = {.store = source_.store, .path = step.path},
                    .target = below(destination_, step.entry.relative),
                    .directory = levels_.back()->target};
    file.entry = std::move(step.entry);
    if (!options_.move && !share_checksums(file.source, file.target)) file.receipts = &receipts_;
    if (file.entry.name != table::success_name) {
      const bool is_dealt = deals_out_ && file.entry.type == EntryType::file;
      return is_dealt ? dealt_.push_back(std::move(file)) : start(std::move(file));
    }
    // The listing need not be kept for so long.
    file.directory = std::make_shared<TargetDirectory>(file.directory->location(),
                                                       file.directory->source(), nullptr);
    markers_.push_back(std::move(file));
  }

  void leave(const WalkStep& step) {
    const std::shared_ptr<Level> level = std::move(levels_.back());
    levels_.pop_back();
    if (const std::optional<Error>& error = step.error ? step.error : level->refusal) {
      return tasks_.add(nullptr,
                        Future<Outcome>(Result<Outcome>(failure(level->target->source(), *error))));
    }
    const bool is_wanted = !age_.active() && filter_.takes(step.entry.relative, true);
    const bool has_marker = !markers_.empty() && is_within(markers_.back().source.path, step.path);
    const bool needs_making =
        (is_wanted || has_marker) && !options_.dry_run &&
        (level->is_empty || destination_.store->capabilities().real_directories);
    tasks_.add(level, pool_.submit([this, target = level->target, needs_making]() -> Outcome {
      const Result<void> done = attempt([&] {
        if (options_.delete_extra) target->entries();
        if (needs_making) target->make();
      });
      throw_if_cancelled();
      return done ? Outcome() : failure(target->source(), done.error());
    }));
  }

  void start(FileToCopy file) {
    if (options_.move)
      file.removal =
          prepare_removal(deleter_, file.source.url(), Present::of(file.entry), options_);
    workload.bytes.expect(file.entry.size);
    std::optional<Future<CopyResult>> copy = files_.start_if_small(file);
    WorkerPool& pool = is_small_file(file.entry) ? small_pool_ : pool_;
    if (!copy) copy = pool.submit([this, file = std::move(file)] { return files_.run(file); });
    tasks_.add(nullptr, copy->map([](Result<CopyResult> ended) -> Outcome {
      CopyResult result = unwrap(std::move(ended));
      if (result.status != CopyStatus::copied && result.status != CopyStatus::moved) {
        workload.bytes.forgo(result.entry.size);
      }
      return result;
    }));
  }

  void deal_out(const DealFiles& deal) {
    std::vector<FileToCopy> files;
    for (FileToCopy& file : std::exchange(dealt_, {})) {
      const Result<void> ready = attempt([&] {
        file.directory->entries();
        if (destination_.store->capabilities().real_directories) file.directory->make();
      });
      // One that is not ready fails here for the same reason.
      const bool has_work = ready && !FileCopy::has_receipt(file);
      has_work ? files.push_back(std::move(file)) : start(std::move(file));
    }
    deal(source_, destination_, files);
    // Listed afresh, they show what attempts that were killed have left.
    std::map<std::shared_ptr<TargetDirectory>, std::shared_ptr<TargetDirectory>> relisted;
    for (FileToCopy& file : files) {
      std::shared_ptr<TargetDirectory>& now = relisted[file.directory];
      if (!now) {
        now = std::make_shared<TargetDirectory>(file.directory->location(),
                                                file.directory->source(), nullptr);
      }
      file.directory = now;
      start(std::move(file));
    }
  }

  void start_marker(FileToCopy marker) {
    if (!incomplete_.contains(std::string(parent_path("/" + marker.entry.relative))))
      start(std::move(marker));
  }

  /// `left` is set once all in a directory has ended.
  void take(const std::shared_ptr<Level>& left, Result<Outcome> outcome) {
    if (const Outcome result = unwrap(std::move(outcome))) return report(*result);
    const Entry& directory = left->target->source();
    if (options_.move || !files_.attributes().empty()) directories_.push_back(directory);
    if (!options_.delete_extra) return;
    for (const auto& [name, entry] : left->target->entries()) {
      if (left->names.contains(name) || CopyFilter::is_no_data(name)) continue;
      extras_.push_back({.relative = join_path(directory.relative, name), .entry = entry});
    }
  }

  [[nodiscard]] CopyResult failure(const Entry& directory, const Error& error) const {
    return {.entry = directory,
            .target = below(destination_, directory.relative).url(),
            .error = error};
  }

  void report(const CopyResult& result) {
    on_result_(result);
    if (!result.error) return;
    has_failed_ = true;
    note_incomplete(result.entry.relative);
    if (ends_walk(*result.error)) throw Error(*result.error);
  }

  void note_incomplete(std::string_view relative) {
    for (std::string path = join_path("/", relative); incomplete_.insert(path).second;)
      path = std::string(parent_path(path));
  }

  void delete_what_the_source_lacks() {
    if (extras_.empty()) return;
    if (has_failed_) {
      for (const Extra& extra : extras_) note_incomplete(extra.relative);
      return;
    }
    if (!has_files_) {
      fail(ErrorCode::bad_input,
           "{}: has no files to copy, so nothing was deleted; to empty {}, use `howdah delete "
           "--contents`",
           source_.url(), destination_.url());
    }
    delete_extras(extras_, source_, destination_, filter_, options_, deleter_,
                  [this](const CopyResult& result) { report(result); });
  }

  /// Children come before their parents, whose times and modes would otherwise change or hinder
  /// them.
  void finish_directories() {
    for (const Entry& directory : directories_) {
      if (incomplete_.contains(join_path("/", directory.relative)) && !age_.active()) continue;
      const Location source = below(source_, directory.relative);
      const Result<void> done = attempt([&] {
        if (!files_.attributes().empty())
          preserve_attributes(source, directory, below(destination_, directory.relative),
                              files_.attributes());
        const bool is_moved =
            options_.move && !age_.active() && filter_.takes(directory.relative, true);
        const bool stays = directory.relative.empty() ||
                           !attempt([&] { source.store->require_movable(source.path); });
        if (is_moved && !stays) source.store->remove(source.path, false).get();
      });
      throw_if_cancelled();
      // A filter leaves directories unmade, and unemptied.
      if (!done && !failed_with(done, ErrorCode::not_found) &&
          !failed_with(done, ErrorCode::not_empty))
        report(failure(directory, done.error()));
    }
  }

  const CopyOptions& options_;
  Location source_;
  Location destination_;
  const OnCopyResult& on_result_;
  CopyFilter filter_;
  AgeFilter age_;
  Deleter deleter_;
  Receipts receipts_;
  FileCopy files_;
  std::vector<std::shared_ptr<Level>> levels_;
  std::vector<FileToCopy> markers_;
  bool deals_out_ = false;
  std::vector<FileToCopy> dealt_;
  std::vector<Extra> extras_;
  std::vector<Entry> directories_;
  /// What failed or was too new, and the directories above it, as "/" and the relative path.
  std::unordered_set<std::string> incomplete_;
  bool has_files_ = false;
  bool has_failed_ = false;
  WorkerPool pool_;
  WorkerPool small_pool_;
  CallWindow<std::shared_ptr<Level>, Outcome> tasks_;
};

Location resolve_end(const Client& client, const std::string& path, Intent intent) {
  Location end = client.connections().resolve(path, intent);
  end.path = end.store->follow_link(end.path);
  if (intent == Intent::remove && end.path == "/" && end.store->capabilities().real_directories) {
    fail(ErrorCode::usage,
         "{}: is the root of its store, where copy deletes nothing; name a directory in it",
         end.url());
  }
  return end;
}

}  // namespace

void copy_all(const Client& client, const CopyOptions& options, const OnCopyResult& on_result,
              const DealFiles& deal) {
  if (options.move && options.delete_extra) {
    fail(ErrorCode::usage,
         "--move and --delete exclude each other: a second run would delete what the first moved");
  }
  if (!options.preserve && !options.not_preserved.empty())
    fail(ErrorCode::usage, "--no-preserve needs --preserve");
  const Location source =
      resolve_end(client, options.source, options.move ? Intent::remove : Intent::read);
  const Location destination = resolve_end(client, options.destination,
                                           options.delete_extra ? Intent::remove : Intent::change);
  if (options.delete_extra) source.store->require(Freshness::always);
  refuse_overlap(source, destination);
  if (options.preserve && !find_facet<Attributes>(destination)) {
    fail(ErrorCode::usage, "{}: its store keeps no times, owners or modes; leave out --preserve",
         destination.url());
  }
  Entry entry = source.store->stat(source.path).get();
  Copy copy(client, options, source, destination, on_result);
  entry.type == EntryType::directory ? copy.copy_tree(deal) : copy.copy_file(std::move(entry));
}

void copy(const Client& client, const CopyOptions& options,
          const std::function<void(const CopyResult&)>& on_result) {
  std::optional<Error> first;
  copy_all(client, options, [&](const CopyResult& result) {
    if (!first) first = result.error;
    if (on_result) on_result(result);
  });
  if (first) throw Error(*first);
}

}  // namespace howdah
