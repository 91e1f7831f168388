// Leaving a server, which may be silent, without holding up a clean stop.
#pragma once

#include <chrono>
#include <memory>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/detached.h"

namespace howdah::rows::database {

/// Runs the last, blocking call to a server, also on a cancelled thread. It is left behind if it
/// takes long, so `work` must own all that it uses.
template <class Work>
void take_leave(Work work) noexcept {
  std::ignore = attempt([&] {
    const CleanupScope scope(Duration(300));
    run_detached(Clock::now() + std::chrono::seconds(2), Error(ErrorCode::timeout, "no answer"),
                 std::move(work));
  });
}

/// Drops the owners of sessions all at once, so that their waits do not add up.
template <class Owner>
void drop_together(std::vector<std::unique_ptr<Owner>>& owners) noexcept {
  std::ignore = attempt([&] {
    std::vector<std::jthread> threads;
    threads.reserve(owners.size());
    for (std::unique_ptr<Owner>& owner : owners) {
      threads.emplace_back([&owner, token = current_stop_token()] {
        const CancelScope scope(token);
        owner.reset();
      });
    }
  });
}

}  // namespace howdah::rows::database
