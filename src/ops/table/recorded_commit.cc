#include "ops/table/recorded_commit.h"

#include <algorithm>
#include <thread>
#include <variant>

#include "base/backoff.h"
#include "base/call_window.h"
#include "base/path.h"

namespace howdah::table {
namespace {

using namespace std::chrono_literals;

/// How long ending a commit may go on after cancellation.
constexpr Duration ending_grace = 30s;

class Committer {
 public:
  explicit Committer(const RecordedCommit& commit)
      : commit_(&commit),
        store_(commit.directory.store.get()),
        records_(commit.directory.store, commit.directory.path) {}

  std::optional<Unfinished> run() {
    const Decision wanted = commit_->replaces ? Decision::replaced : Decision::added;
    const Result<void> ready = attempt([&] {
      claim();
      commit_->check();
      copy_in();
      throw_if_cancelled();
    });
    if (!claim_) throw Error(ready.error());

    const CleanupScope cleanup(ending_grace);
    Result<void> sent = ready;
    if (ready) sent = attempt([&] { decision_ = records_.decide(*claim_, wanted); });
    // Whoever takes over an aborted claim leaves it standing, so one that is gone had committed.
    if (!sent && !settle(ready.has_value(), sent.error())) throw nothing_loaded(sent.error());
    if (ready && decision_ != Decision::aborted) return finish();
    abandon();
    if (sent || failed_with(sent, ErrorCode::not_found) || failed_with(sent, ErrorCode::changed)) {
      fail(sent || was_ended_ ? ErrorCode::busy : ErrorCode::changed, "{}: {}; nothing was loaded",
           commit_->directory.url(),
           sent || was_ended_ ? "this load stood still, so another one ended it"
                              : "something removed files of this load");
    }
    throw nothing_loaded(sent.error());
  }

 private:
  /// Of two that claim at once, at least one sees the other.
  void claim() {
    Backoff rivals(20ms, 2s, 1h);
    for (unsigned attempt = 0;; ++attempt) {
      records_.await(commit_->patience);
      claim_ = claim_for(commit_->directory.path, commit_->id, attempt);
      write_record(*store_, claim_->path, "");
      if (!records_.is_contested(*claim_)) break;
      if (records_.decide(*claim_, Decision::withdrawn) == Decision::aborted) {
        fail(ErrorCode::changed, "its claim was aborted");
      }
      const Claim withdrawn = *std::exchange(claim_, std::nullopt);
      const CleanupScope cleanup;
      records_.release(withdrawn);
      if (!rivals.sleep()) {
        fail(ErrorCode::busy, "{}: other loads keep getting there first; nothing was loaded",
             commit_->directory.url());
      }
    }
    pulse_ = std::jthread([this, path = claim_->pulse_path()](const std::stop_token& stop) {
      const CancelScope scope(stop);
      while (!stop.stop_requested()) {
        // If it cannot be written, the worst is that another load ends this one.
        std::ignore = attempt([&] {
          sleep_for(commit_->patience / 4);
          write_record(*store_, path, random_name(), true);
        });
      }
    });
  }

  void copy_in() {
    const std::string& directory = commit_->directory.path;
    const std::string success = join_path(directory, success_name);
    const Result<void> kept = records_.copy(success, claim_->success_path(), false).result();
    if (!failed_with(kept, ErrorCode::not_found)) {
      unwrap(kept);
      records_.remove(success);
    }
    CallWindow<std::monostate, void> copies(
        store_->capabilities().transfer_concurrency, [&](auto, Result<void> copied) {
          files_may_arrive_ = files_may_arrive_ || failed_with(copied, ErrorCode::outcome_unknown);
          unwrap(std::move(copied));
        });
    copies.run([&] {
      for (const std::string& file : commit_->files) {
        copies.add(
            {}, records_.copy(join_path(commit_->source, file), join_path(directory, file), false));
      }
    });
  }

  /// After a failure: aborts, unless the claim is decided. False if that cannot be done.
  bool settle(bool may_have_committed, const Error& cause) {
    const Result<void> settled = attempt([&] {
      was_ended_ = stat_if_any(*store_, claim_->outcome_path()).has_value();
      decision_ = records_.decide(*claim_, Decision::aborted);
    });
    if (settled || !may_have_committed) return settled.has_value();
    throw Error(ErrorCode::outcome_unknown, cause.message());
  }

  std::optional<Unfinished> finish() {
    bool leaves_old_files = commit_->replaces;
    const Result<void> done = attempt([&] {
      records_.complete(*claim_);
      leaves_old_files = false;
      pulse_ = {};
      records_.release(*claim_);
    });
    if (done) return std::nullopt;
    return Unfinished{.cause = done.error(), .leaves_old_files = leaves_old_files};
  }

  /// What is left undone, the next load does.
  void abandon() {
    std::ignore = attempt([&] {
      if (decision_ == Decision::aborted) records_.undo(*claim_);
      pulse_ = {};
      const bool must_stay = files_may_arrive_ && decision_ == Decision::aborted;
      must_stay ? records_.close(*claim_) : records_.release(*claim_);
    });
  }

  static Error nothing_loaded(const Error& cause) {
    if (cause.code() != ErrorCode::outcome_unknown) return cause;
    return make_error(ErrorCode::connection, "{}; nothing was loaded", cause.message());
  }

  const RecordedCommit* commit_;
  Store* store_;
  Records records_;
  std::optional<Claim> claim_;
  std::optional<Decision> decision_;
  bool files_may_arrive_ = false;
  bool was_ended_ = false;
  /// Shows waiting loads that this one lives.
  std::jthread pulse_;
};

}  // namespace

std::optional<Unfinished> commit_by_record(const RecordedCommit& commit) {
  return Committer(commit).run();
}

}  // namespace howdah::table
