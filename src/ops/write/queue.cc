#include "ops/write/queue.h"

#include <sys/resource.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "store/facet.h"

namespace howdah::writing {
namespace {

constexpr std::size_t piece_bytes = std::size_t{128} << 10U;
/// A file that cannot stay open is opened for each piece, so its pieces are larger.
constexpr std::size_t rare_piece_bytes = std::size_t{8} << 20U;
/// Bytes count as held until they are synced, since a store's writer keeps what is not confirmed.
constexpr std::size_t max_held_bytes = std::size_t{96} << 20U;
/// What a lane counts as beside its bytes. It bounds the files in flight too.
constexpr std::size_t lane_bytes = std::size_t{16} << 10U;
constexpr std::size_t step_bytes = std::size_t{1} << 10U;

/// Appends are synced once input has paused this long, or their first is this old.
constexpr Duration quiet_time{2};
constexpr Duration longest_unsynced{500};
/// Where each sync commits an object: some stores take no more than one a second for a name.
constexpr Duration between_costly_syncs{1000};
constexpr Duration idle_time{10'000};
constexpr Duration idle_check_interval{1000};

/// Any further file is closed at each sync.
std::size_t open_file_limit() {
  constexpr rlim_t most = 256;
  rlimit descriptors{};
  if (::getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return most;
  return std::min(most, descriptors.rlim_cur / 4);
}

/// Brings the memory for a next body of this size into the cache. The processor does so itself for
/// a few buffers, but not for a hundred.
void prepare_for_more(const std::string& buffer, std::size_t size) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t most = 1024;
  const std::size_t end = std::min(buffer.size() + std::min(size, most), buffer.capacity());
  for (std::size_t at = buffer.size(); at < end; at += cache_line) {
    __builtin_prefetch(buffer.data() + at + std::min(cache_line, end - at), 1);
  }
}

}  // namespace

StepQueue::StepQueue(StepRunner& runner) : runner_(&runner), max_open_files_(open_file_limit()) {}

StepQueue::~StepQueue() { runner_->cancel_all(); }

std::shared_ptr<Delivery> StepQueue::append(const TargetPtr& target, std::uint64_t number,
                                            std::string_view body, std::string_view separator) {
  Lane& lane = lane_of(target);
  if (!lane.unsynced) {
    lane.unsynced = std::make_shared<Delivery>(Delivery{.first = number});
    if (unsynced_lanes_++ == 0) overdue_at_ = Clock::now() + longest_unsynced;
  }
  std::shared_ptr<Delivery> delivery = lane.unsynced;
  appended_ = true;
  lane.gathered.append(body).append(separator);
  const std::size_t size = body.size() + separator.size();
  prepare_for_more(lane.gathered, size);
  delivery->held += size;
  held_bytes_ += size;
  // A piece is sent when the next body would likely not fit, so its buffer never has to grow.
  if (lane.gathered.size() + size > piece_bytes &&
      (keep_open(lane) || lane.gathered.size() > rare_piece_bytes)) {
    send_gathered(lane, StepEnd::none);
    if (lane.unsynced) lane.gathered.reserve(piece_bytes);
  }
  return delivery;
}

void StepQueue::add(const TargetPtr& target, Step step) {
  Lane& lane = lane_of(target);
  if (step.mode != WriteMode::append || lane.unsynced) close(lane);
  step.delivery->held = step.bytes.size();
  held_bytes_ += step.bytes.size();
  push(lane, std::move(step));
}

Deadline StepQueue::advance() {
  std::unique_lock lock(mutex_);
  const std::vector<Lane*> finished = std::exchange(finished_, {});
  lock.unlock();
  for (Lane* lane : finished) finish_step(*lane);

  const Deadline now = Clock::now();
  if (std::exchange(appended_, false)) quiet_at_ = now + quiet_time;
  const Deadline round_at = std::max(std::min(quiet_at_, overdue_at_), rested_at_);
  if (now >= round_at || held_bytes_ >= max_held_bytes / 2) hurry();
  if (now >= idle_check_at_) close_idle(now);
  return std::min(unsynced_lanes_ > 0 && syncs_in_flight_ == 0 ? round_at : no_deadline,
                  open_files_ > 0 ? idle_check_at_ : no_deadline);
}

void StepQueue::hurry() {
  if (unsynced_lanes_ == 0 || syncs_in_flight_ > 0) return;
  for (Lane& lane : std::views::values(lanes_)) {
    if (!lane.unsynced) continue;
    if (!lane.cheap_sync) rested_at_ = Clock::now() + between_costly_syncs;
    send_gathered(lane, StepEnd::sync);
  }
}

void StepQueue::close_all() {
  for (Lane& lane : std::views::values(lanes_)) close(lane);
}

bool StepQueue::full() const {
  return held_bytes_ + (lanes_.size() * lane_bytes) >= max_held_bytes;
}

StepQueue::Lane& StepQueue::lane_of(const TargetPtr& target) {
  const auto [place, is_new] = lanes_.try_emplace(target.get());
  if (is_new) {
    place->second.target = target;
    place->second.cheap_sync =
        capabilities_at(*target->location.store, target->location.path).cheap_sync;
  }
  return place->second;
}

/// Returns false if too many files are open.
bool StepQueue::keep_open(Lane& lane) {
  if (!lane.stays_open && open_files_ < max_open_files_) {
    lane.stays_open = true;
    ++open_files_;
  }
  return lane.stays_open;
}

void StepQueue::send_gathered(Lane& lane, StepEnd end) {
  if (end != StepEnd::close && !keep_open(lane)) end = StepEnd::close;
  Step step{.bytes = std::exchange(lane.gathered, {}), .end = end, .delivery = lane.unsynced};
  if (end != StepEnd::none) {
    lane.unsynced = nullptr;
    --unsynced_lanes_;
  }
  push(lane, std::move(step));
}

void StepQueue::close(Lane& lane) {
  if (lane.unsynced) {
    send_gathered(lane, StepEnd::close);
  } else if (lane.stays_open) {
    push(lane, {.end = StepEnd::close});
  }
}

void StepQueue::push(Lane& lane, Step step) {
  held_bytes_ += step_bytes;
  if (step.end == StepEnd::sync) ++syncs_in_flight_;
  lane.steps.push_back(std::move(step));
  if (lane.steps.size() == 1) start(lane);
}

/// Runs the lane's first step. One without a delivery only closes the file.
void StepQueue::start(Lane& lane) {
  Step& step = lane.steps.front();
  // Appends from files keep their target open for as long as more of them are waiting.
  const auto appends_file = [](const Step& it) {
    return it.source && it.mode == WriteMode::append;
  };
  if (lane.steps.size() > 1 && appends_file(step) && appends_file(*std::next(lane.steps.begin())) &&
      keep_open(lane)) {
    step.end = StepEnd::sync;
    ++syncs_in_flight_;
  }
  if (!pool_) {
    // Steps are cancelled through the runner, so that each of them ends with a result.
    const CancelScope never_cancelled({});
    pool_.emplace(lane.target->location.store->capabilities().transfer_concurrency);
  }
  std::ignore = pool_->submit([this, &lane, &step] {
    if (step.delivery) runner_->run(step, *lane.target, lane.appender);
    const Result<void> closed =
        step.end == StepEnd::close ? runner_->close(lane.appender) : Result<void>();
    const std::scoped_lock lock(mutex_);
    if (!closed && !close_error_) close_error_ = closed.error();
    if (finished_.empty()) waker_.wake();
    finished_.push_back(&lane);
  });
}

void StepQueue::finish_step(Lane& lane) {
  const Step& step = lane.steps.front();
  held_bytes_ -= step_bytes;
  if (step.end == StepEnd::sync) --syncs_in_flight_;
  if (step.end != StepEnd::none && step.delivery) {
    step.delivery->done = true;
    held_bytes_ -= step.delivery->held;
  }
  lane.steps.pop_front();
  lane.idle_at = Clock::now() + idle_time;

  if (!lane.steps.empty()) {
    start(lane);
  } else if (!lane.unsynced && !lane.appender) {
    if (lane.stays_open) --open_files_;
    lanes_.erase(lanes_.find(lane.target.get()));
  }
}

void StepQueue::close_idle(Deadline now) {
  idle_check_at_ = now + idle_check_interval;
  for (Lane& lane : std::views::values(lanes_)) {
    if (lane.steps.empty() && !lane.unsynced && now >= lane.idle_at) close(lane);
  }
}

}  // namespace howdah::writing
