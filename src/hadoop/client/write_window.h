#pragma once

#include <cstddef>
#include <vector>

#include "base/allowance.h"
#include "hadoop/client/settings.h"
#include "hadoop/datanode/pipeline.h"

namespace howdah::hadoop {

/// How many of one writer's packets may be unacknowledged. Each is kept in memory, so the window is
/// small, and widens only as far as distant DataNodes make it worth while. All the writers of a
/// process share 48 MiB for that.
class WriteWindow {
 public:
  explicit WriteWindow(const WriteSettings& settings) : settings_(settings) {}

  /// The window, after widening it by a packet if `pipeline` would otherwise wait for distance.
  std::size_t fit_to(const Pipeline& pipeline);
  /// Gives back what widening took. For when no packet is kept.
  void narrow() { widenings_.clear(); }

 private:
  [[nodiscard]] std::size_t size() const { return settings_.window + widenings_.size(); }

  const WriteSettings& settings_;
  std::vector<Allowance::Share> widenings_;
};

}  // namespace howdah::hadoop
