#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <string_view>

namespace howdah::rows {

/// For bytes of one's own that will not be looked at again: gives the system their memory, if
/// they are many. After `free` alone, each thread's arena would keep its largest.
inline void let_go(std::string_view bytes) {
  constexpr std::uintptr_t unit = std::uintptr_t{1} << 20;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(bytes.data()) % unit;
  if (bytes.size() < 2 * unit) return;
  // NOLINTNEXTLINE(*-const-cast): they are the caller's own.
  ::madvise(const_cast<char*>(&bytes[before]), (bytes.size() - before) / unit * unit,
            MADV_DONTNEED);
}

}  // namespace howdah::rows
