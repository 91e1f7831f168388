#include "base/fork.h"

#include <pthread.h>

namespace howdah {
namespace {

std::atomic<unsigned> generation{0};

// Registered before main, so that no fork can fall between a mark and the registration.
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });

}  // namespace

ProcessMark::ProcessMark() : generation_(generation.load(std::memory_order_relaxed)) {}

bool ProcessMark::is_current() const {
  return generation_ == generation.load(std::memory_order_relaxed);
}

}  // namespace howdah
