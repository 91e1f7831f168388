#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/cancel.h"
#include "hadoop/block.h"

namespace howdah::hadoop {

/// DataNodes that failed lately, so that each file does not find that out again. Thread-safe.
class Suspects {
 public:
  explicit Suspects(Duration memory) : memory_(memory) {}

  void add(const Replica& node) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(suspects_, [&](const Suspect& known) { return known.node.uuid == node.uuid; });
    suspects_.push_back({.node = node, .until = Clock::now() + memory_});
  }

  [[nodiscard]] std::vector<Replica> list() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Replica> nodes;
    for (const Suspect& suspect : suspects_) {
      if (suspect.until > Clock::now()) nodes.push_back(suspect.node);
    }
    return nodes;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    suspects_.clear();
  }

 private:
  struct Suspect {
    Replica node;
    Deadline until;
  };

  const Duration memory_;
  mutable std::mutex mutex_;
  std::vector<Suspect> suspects_;
};

inline bool includes(const std::vector<Replica>& nodes, const Replica& node) {
  return std::ranges::contains(nodes, node.uuid, &Replica::uuid);
}

}  // namespace howdah::hadoop
