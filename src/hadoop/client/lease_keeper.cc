#include "hadoop/client/lease_keeper.h"

#include <algorithm>

namespace howdah::hadoop {

LeaseKeeper::LeaseKeeper(NameNode& namenode, Duration renewal, Duration datanode_timeout)
    : namenode_(namenode),
      renewal_(renewal),
      tick_(std::max(std::min(renewal, datanode_timeout) / 8, Duration(1))) {}

void LeaseKeeper::add(Pipeline& pipeline) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      const CancelScope scope(stop);
      std::ignore = attempt([this] { run(); });
    });
  }
  pipelines_.push_back(&pipeline);
  has_files_.notify_one();
}

void LeaseKeeper::remove(Pipeline& pipeline) {
  const std::scoped_lock lock(mutex_);
  std::erase(pipelines_, &pipeline);
}

void LeaseKeeper::cover(const std::string& name_space) {
  const std::scoped_lock lock(mutex_);
  if (!std::ranges::contains(namespaces_, name_space)) namespaces_.push_back(name_space);
}

void LeaseKeeper::run() {
  Future<void> renewing;
  Deadline due = Clock::now() + renewal_;
  while (true) {
    sleep_for(tick_);
    std::unique_lock lock(mutex_);
    if (pipelines_.empty()) {
      wait(has_files_, lock, [this] { return !pipelines_.empty(); });
      // Opening a file renews the lease.
      due = Clock::now() + renewal_;
    }
    for (Pipeline* pipeline : pipelines_) pipeline->keep_alive();
    std::vector<std::string> namespaces;
    if (!std::ranges::contains(namespaces_, std::string())) namespaces = namespaces_;
    lock.unlock();

    // A failed renewal is tried again at once. If the lease is lost, the writers' next calls say
    // so.
    if (renewing.valid() && renewing.ready() && !renewing.result()) due = Clock::now();
    if (!renewing.valid() && Clock::now() >= due) {
      renewing = namenode_.renew_lease(namespaces);
      due = Clock::now() + renewal_;
    }
  }
}

}  // namespace howdah::hadoop
