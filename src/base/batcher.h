#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <vector>

#include "base/worker_pool.h"

namespace howdah {

struct BatcherOptions {
  std::size_t threads = 1;
  /// The most items in a batch.
  std::size_t size = 1;
  /// How long a batch that is not full waits for items that have been promised with `expect`.
  Duration linger{0};
};

/// Hands items to `work` in batches, on threads of its own, which are cancelled as a WorkerPool's
/// are. Items that are not worked on, because of that, are destroyed. Thread-safe.
template <class Item>
class Batcher {
 public:
  Batcher(BatcherOptions options, std::function<void(std::vector<Item>)> work)
      : options_(options), work_(std::move(work)), pool_(options.threads) {}

  void add(Item item) {
    {
      const std::scoped_lock lock(mutex_);
      items_.push_back(std::move(item));
      if (items_.size() % options_.size == 0) changed_.notify_all();
      if (workers_ == options_.threads) return;
      ++workers_;
    }
    pool_.submit([this] { work_on_all(); }).then([this](const Result<void>& done) {
      if (!done) drop_all();
    });
  }

  /// Waits until less than a batch is queued.
  void wait_for_room() {
    std::unique_lock lock(mutex_);
    wait(changed_, lock, [this] { return items_.size() < options_.size; });
  }

  /// Says that an item may be added for as long as the result is held.
  [[nodiscard]] auto expect() {
    const std::scoped_lock lock(mutex_);
    ++expected_;
    return Expectation(this);
  }

  struct EndExpectation {
    void operator()(Batcher* batcher) const {
      const std::scoped_lock lock(batcher->mutex_);
      if (--batcher->expected_ == 0) batcher->changed_.notify_all();
    }
  };
  using Expectation = std::unique_ptr<Batcher, EndExpectation>;

 private:
  void work_on_all() {
    while (true) {
      std::unique_lock lock(mutex_);
      wait_until(changed_, lock, Clock::now() + options_.linger, [this] {
        return items_.empty() || items_.size() >= options_.size || expected_ == 0;
      });
      throw_if_cancelled();
      if (items_.empty()) {
        --workers_;
        return;
      }
      const auto end = std::ranges::next(items_.begin(), options_.size, items_.end());
      std::vector<Item> batch(std::move_iterator(items_.begin()), std::move_iterator(end));
      for (std::size_t left = batch.size(); left > 0; --left) items_.pop_front();
      changed_.notify_all();
      lock.unlock();
      work_(std::move(batch));
    }
  }

  void drop_all() {
    std::deque<Item> dropped;
    const std::scoped_lock lock(mutex_);
    dropped.swap(items_);
    --workers_;
    changed_.notify_all();
  }

  const BatcherOptions options_;
  const std::function<void(std::vector<Item>)> work_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Item> items_;
  std::size_t workers_ = 0;
  std::size_t expected_ = 0;
  WorkerPool pool_;
};

}  // namespace howdah
