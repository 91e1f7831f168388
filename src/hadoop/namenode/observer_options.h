#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "base/cancel.h"

namespace howdah::hadoop {

struct ObserverOptions {
  enum class Reached : std::uint8_t {
    /// Every call goes to the active NameNode.
    never,
    /// They are among the nameservice's servers.
    directly,
    /// The servers are routers, which choose.
    through_routers,
  };
  Reached reached = Reached::never;
  /// How far a read may lag behind other clients' changes; none for no limit.
  std::optional<Duration> sync_period;
  /// How long an observer may take to connect or to answer.
  Duration timeout = std::chrono::seconds(5);
  /// How long to do without observers before looking for them again.
  Duration search_period = std::chrono::minutes(10);
};

}  // namespace howdah::hadoop
