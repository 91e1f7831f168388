#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace fault_proxy {

/// What all connections pass through. A trigger closes it once, at an exact point; while it is
/// closed nothing moves in either direction. Thread-safe.
class Gate {
 public:
  /// Added to everything that the server sends, and so to each round trip.
  std::atomic<std::chrono::microseconds> delay{};

  void close_after_bytes(std::uint64_t count) {
    const std::scoped_lock lock(mutex_);
    bytes_left_ = count;
    closed_ = closed_ || count == 0;
  }

  /// Closes ahead of the `nth` reply from now in which the server acted on `method`.
  void close_at_reply(const std::string& method, std::uint64_t nth) {
    const std::scoped_lock lock(mutex_);
    awaited_ = {method, replies_[method] + nth};
  }

  /// Also forgets the triggers.
  void open() {
    const std::scoped_lock lock(mutex_);
    closed_ = false;
    bytes_left_.reset();
    awaited_ = {};
    opened_.notify_all();
  }

  bool is_closed() {
    const std::scoped_lock lock(mutex_);
    return closed_;
  }

  /// How often the server has acted on `method`; on any method if that is "*".
  std::uint64_t replies(const std::string& method) {
    const std::scoped_lock lock(mutex_);
    return replies_[method];
  }

  /// What has passed so far: "bytes=N", and then "METHOD=N" for each method with a reply.
  std::string traffic() {
    const std::scoped_lock lock(mutex_);
    std::string text = "bytes=" + std::to_string(bytes_passed_);
    for (const auto& [method, count] : replies_) {
      if (method != "*" && count > 0) text += ' ' + method + '=' + std::to_string(count);
    }
    return text;
  }

  /// Counts a reply that is about to be passed on.
  void note_reply(const std::string& method) {
    const std::scoped_lock lock(mutex_);
    ++replies_["*"];
    if (awaited_ == std::pair(method, ++replies_[method])) closed_ = true;
  }

  /// Waits until the gate is open, and returns how many of `size` bytes may pass now.
  std::size_t admit(std::size_t size) {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return !closed_; });
    const std::size_t admitted = std::min(size, bytes_left_.value_or(size));
    bytes_passed_ += admitted;
    if (!bytes_left_) return admitted;
    *bytes_left_ -= admitted;
    closed_ = *bytes_left_ == 0;
    return admitted;
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool closed_ = false;
  std::uint64_t bytes_passed_ = 0;
  std::optional<std::uint64_t> bytes_left_;
  std::pair<std::string, std::uint64_t> awaited_;
  std::map<std::string, std::uint64_t> replies_;
};

}  // namespace fault_proxy
