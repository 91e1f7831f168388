#include "rows/database/scan.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "base/worker_pool.h"
#include "rows/database/parting.h"

namespace howdah::rows::database {
namespace {

struct Work {
  std::vector<Scan> scans;
  std::atomic<std::size_t> taken;
};

/// Reads one scan after another, until none is left to take.
class SessionCursor final : public Cursor {
 public:
  SessionCursor(std::unique_ptr<ReadSession> session, std::shared_ptr<Work> work,
                const Columns& columns)
      : session_(std::move(session)), work_(std::move(work)), columns_(columns) {}

  std::size_t fetch(Buffer& text) override {
    while (true) {
      if (const std::size_t rows = cursor_ ? cursor_->fetch(text) : 0) return rows;
      cursor_.reset();
      const std::size_t next = work_->taken++;
      if (next >= work_->scans.size()) return 0;
      const Scan& scan = work_->scans[next];
      cursor_ = session_->read(scan.statement, columns_);
      if (scan.filter) cursor_ = scan.filter(std::move(cursor_));
    }
  }

 private:
  std::unique_ptr<ReadSession> session_;
  std::shared_ptr<Work> work_;
  const Columns& columns_;
  std::unique_ptr<Cursor> cursor_;
};

/// Each thread holds one fetch, and one more waits to be taken.
class MergedCursor final : public Cursor {
 public:
  explicit MergedCursor(std::vector<std::unique_ptr<Cursor>> cursors)
      : cursors_(std::move(cursors)),
        running_(cursors_.size()),
        pool_(std::make_unique<WorkerPool>(cursors_.size())) {
    for (const std::unique_ptr<Cursor>& cursor : cursors_) {
      pool_->submit([this, &cursor] { drain(*cursor); }).then([this](Result<void> end) {
        const std::scoped_lock lock(mutex_);
        if (outcome_) outcome_ = std::move(end);
        --running_;
        changed_.notify_all();
      });
    }
  }

  ~MergedCursor() override {
    pool_.reset();
    drop_together(cursors_);
  }

  std::size_t fetch(Buffer& text) override {
    std::unique_lock lock(mutex_);
    wait(changed_, lock, [this] { return waiting_rows_ > 0 || running_ == 0 || !outcome_; });
    unwrap(outcome_);
    if (waiting_rows_ > 0) std::swap(text, waiting_);
    changed_.notify_all();
    return std::exchange(waiting_rows_, 0);
  }

 private:
  void drain(Cursor& cursor) {
    Buffer text;
    while (const std::size_t rows = cursor.fetch(text)) {
      std::unique_lock lock(mutex_);
      wait(changed_, lock, [this] { return waiting_rows_ == 0; });
      std::swap(text, waiting_);
      waiting_rows_ = rows;
      changed_.notify_all();
    }
  }

  std::vector<std::unique_ptr<Cursor>> cursors_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// Empty while it has no rows.
  Buffer waiting_;
  std::size_t waiting_rows_ = 0;
  std::size_t running_;
  Result<void> outcome_;
  std::unique_ptr<WorkerPool> pool_;
};

}  // namespace

std::unique_ptr<Cursor> run_scans(std::vector<std::unique_ptr<ReadSession>> sessions,
                                  std::vector<Scan> scans, const Columns& columns) {
  const auto work = std::make_shared<Work>();
  work->scans = std::move(scans);
  std::vector<std::unique_ptr<Cursor>> cursors;
  cursors.reserve(sessions.size());
  for (std::unique_ptr<ReadSession>& session : sessions) {
    cursors.push_back(std::make_unique<SessionCursor>(std::move(session), work, columns));
  }
  if (cursors.size() == 1) return std::move(cursors.front());
  return std::make_unique<MergedCursor>(std::move(cursors));
}

}  // namespace howdah::rows::database
