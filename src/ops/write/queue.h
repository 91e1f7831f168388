#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "base/worker_pool.h"
#include "ops/write/step.h"

namespace howdah::writing {

/// Decides when each step runs. Every file has a lane whose steps run one after another, and lanes
/// run in parallel. Appends gather in their lane, go out in large pieces, and are synced in rounds.
///
/// One thread calls it, and it moves on only in those calls. None of them waits.
class StepQueue {
 public:
  explicit StepQueue(StepRunner& runner);
  ~StepQueue();
  StepQueue(const StepQueue&) = delete;
  StepQueue& operator=(const StepQueue&) = delete;

  /// Adds message `number`, which appends these bytes.
  std::shared_ptr<Delivery> append(const TargetPtr& target, std::uint64_t number,
                                   std::string_view body, std::string_view separator);
  /// Adds a message that has a step to itself.
  void add(const TargetPtr& target, Step step);

  /// Takes in finished steps and starts what is due. Call it again when `waker` wakes, and at the
  /// latest at the time that it returns.
  Deadline advance();
  [[nodiscard]] const Waker& waker() const { return waker_; }

  /// Starts a round of syncs now, unless one is under way.
  void hurry();
  /// Ends every append, and closes every file.
  void close_all();

  /// Whether it holds as many bytes as it should.
  [[nodiscard]] bool full() const;
  /// Whether no step is left and no file is open.
  [[nodiscard]] bool empty() const { return lanes_.empty(); }
  /// The first failure to close a file whose messages were all synced. Read it once `empty`.
  [[nodiscard]] const std::optional<Error>& close_error() const { return close_error_; }

 private:
  struct Lane {
    TargetPtr target;
    /// The first is running, and its worker alone touches `appender`.
    std::list<Step> steps;
    std::unique_ptr<Writer> appender;
    /// It counts among the files that stay open.
    bool stays_open = false;
    bool cheap_sync = true;
    /// The appends since the last sync, and those of their bytes that are in no step yet.
    std::shared_ptr<Delivery> unsynced;
    std::string gathered;
    Deadline idle_at;
  };

  /// Two targets are the same file if their URLs are.
  struct ByUrl {
    std::size_t operator()(const Target* target) const { return target->hash; }
    bool operator()(const Target* a, const Target* b) const { return a == b || a->url == b->url; }
  };

  Lane& lane_of(const TargetPtr& target);
  bool keep_open(Lane& lane);
  void send_gathered(Lane& lane, StepEnd end);
  void close(Lane& lane);
  void push(Lane& lane, Step step);
  void start(Lane& lane);
  void finish_step(Lane& lane);
  void close_idle(Deadline now);

  StepRunner* runner_;
  std::unordered_map<const Target*, Lane, ByUrl, ByUrl> lanes_;
  std::size_t held_bytes_ = 0;
  std::size_t open_files_ = 0;
  std::size_t max_open_files_;
  std::size_t unsynced_lanes_ = 0;
  std::size_t syncs_in_flight_ = 0;
  bool appended_ = false;
  /// The next round starts at the earlier of these.
  Deadline quiet_at_;
  Deadline overdue_at_;
  /// But not before this, after a round that committed an object.
  Deadline rested_at_;
  Deadline idle_check_at_;
  std::optional<Error> close_error_;

  std::mutex mutex_;
  std::vector<Lane*> finished_;
  Waker waker_;
  std::optional<WorkerPool> pool_;
};

}  // namespace howdah::writing
