#pragma once

#include <malloc.h>

namespace howdah::cli {

/// For `extract` and `load`. Each of malloc's arenas keeps the most that it has held, and with one
/// for every thread, memory would follow the number of cores.
inline void share_arenas() {
  ::mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): glibc sets it under a lock.
}

}  // namespace howdah::cli
