#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/cancel.h"

namespace howdah::webhdfs {

/// How a NameNode has redirected reads: what it will add for the next file of the same directory.
/// Thread-safe.
class Shortcuts {
 public:
  struct Shortcut {
    bool tls = false;
    /// From the '?' on. It may hold a token.
    std::string query;
  };

  std::optional<Shortcut> find(const std::string& place) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(place);
    if (found == known_.end() || Clock::now() >= stale_at_) return std::nullopt;
    return found->second;
  }

  void keep(const std::string& place, Shortcut shortcut) {
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= most_places || Clock::now() >= stale_at_) {
      known_.clear();
      stale_at_ = Clock::now() + std::chrono::minutes(1);
    }
    known_[place] = std::move(shortcut);
  }

  void forget(const std::string& place) {
    const std::scoped_lock lock(mutex_);
    known_.erase(place);
  }

 private:
  static constexpr std::size_t most_places = 256;

  std::mutex mutex_;
  std::map<std::string, Shortcut> known_;
  Deadline stale_at_;
};

}  // namespace howdah::webhdfs
