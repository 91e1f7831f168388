#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/entry.h"

namespace howdah {

/// Entries, none of them a directory, still as their server sent them. They take a quarter of the
/// memory, and can be unpacked again and again into the same strings.
struct PackedFiles {
  std::size_t count = 0;
  std::string bytes;
  /// Overwrites `entries`, as a Page would have them. Throws `protocol` if `bytes` are malformed.
  void (*unpack)(std::string_view bytes, std::vector<Entry>& entries) = nullptr;
};

}  // namespace howdah
