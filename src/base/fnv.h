#pragma once

#include <cstdint>
#include <string_view>

namespace howdah {

/// 64-bit FNV-1a, going on from `digest`. Stored formats hold its results, so it must not change.
inline std::uint64_t fnv1a(std::string_view bytes, std::uint64_t digest = 0xcbf29ce484222325) {
  for (const char byte : bytes) {
    digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  return digest;
}

}  // namespace howdah
