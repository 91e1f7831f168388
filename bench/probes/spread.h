#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace bench {

/// Runs `work` on each index below `count`, on so many threads.
inline void spread(std::size_t count, std::size_t threads,
                   const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> running(std::min(count, threads));
  for (std::future<void>& one : running) {
    one = std::async(std::launch::async, [&] {
      for (std::size_t index = 0; (index = next++) < count;) work(index);
    });
  }
  for (std::future<void>& one : running) one.get();
}

}  // namespace bench
