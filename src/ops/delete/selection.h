#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_set>

#include "base/worker_pool.h"
#include "ops/delete/removal.h"
#include "ops/walk/survey.h"

namespace howdah {

/// Decides what a delete takes of one directory, and starts deleting it. It must outlive the
/// Futures that it gives.
class Selection {
 public:
  /// Is handed each entry's URL and result, in the order of the walk.
  using Sink = std::function<void(const std::string& url, Future<DeleteResult>)>;

  Selection(Location root, std::shared_ptr<const Removal> removal);

  /// Deletes the directory itself, if what it holds allows, and still has any `planned_digest`.
  Future<DeleteResult> start_root(Entry entry, std::optional<std::string> planned_digest);

  /// Deletes what the globs select below the directory or, without globs, its children.
  void start_matches(const Sink& sink);

 private:
  [[nodiscard]] bool is_trash(const WalkStep& directory) const;
  [[nodiscard]] bool is_in_thinned(const WalkStep& step) const;
  [[nodiscard]] bool is_matched(const WalkStep& step) const;
  [[nodiscard]] bool is_spared_by_date(const WalkStep& match) const;
  [[nodiscard]] bool is_guarded(const WalkStep& directory) const;
  [[nodiscard]] bool needs_digests() const { return removal_->dry_run || planned_digest_; }
  [[nodiscard]] bool needs_facts(const WalkStep& directory) const;
  [[nodiscard]] bool may_hold_matches(const WalkStep& directory) const;
  [[nodiscard]] Timestamp oldest_time_to_keep(std::uint64_t count) const;
  Survey& survey();
  bool enter(const WalkStep& directory);
  Future<DeleteResult> start_match(WalkStep& step);
  Future<DeleteResult> start_directory(WalkStep& step);

  Location root_;
  std::shared_ptr<const Removal> removal_;
  std::optional<std::string> planned_digest_;
  /// Made when the first directory needs it.
  std::optional<Survey> survey_;
  /// By `relative`, the matched directories that hold something excluded. All else in them matches.
  std::unordered_set<std::string> thinned_;
  WorkerPool guards_;
};

}  // namespace howdah
