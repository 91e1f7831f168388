// How much work the process has found, and how much of it is done. Only a progress bar reads this,
// so no call is made for its sake, and it need not be exact.
#pragma once

#include <atomic>
#include <cstdint>

namespace howdah {

struct Meter {
  std::atomic<std::uint64_t> expected = 0;
  std::atomic<std::uint64_t> done = 0;

  void expect(std::uint64_t amount) { expected.fetch_add(amount, std::memory_order_relaxed); }
  /// Takes back what was expected and turned out to need no work.
  void forgo(std::uint64_t amount) { expected.fetch_sub(amount, std::memory_order_relaxed); }
  void advance(std::uint64_t amount) { done.fetch_add(amount, std::memory_order_relaxed); }
};

struct Workload {
  Meter bytes;
  Meter files;
  std::atomic<int> searches = 0;
};

inline Workload workload;

/// While one lives, more work may be found, so what is expected is no total.
class SearchForWork {
 public:
  SearchForWork() { ++workload.searches; }
  ~SearchForWork() { --workload.searches; }
  SearchForWork(const SearchForWork&) = delete;
  SearchForWork& operator=(const SearchForWork&) = delete;
};

}  // namespace howdah
