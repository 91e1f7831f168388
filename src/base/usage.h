// What a file system counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace howdah {

/// In the order of their numbers on the wire, which start at 1.
inline constexpr std::array<std::string_view, 6> storage_type_names{
    "DISK", "SSD", "ARCHIVE", "RAM_DISK", "PROVIDED", "NVDIMM"};
inline constexpr std::string_view not_erasure_coded = "Replicated";

/// Of a path and all below it.
struct Usage {
  struct Totals {
    std::int64_t length = 0;
    std::int64_t files = 0;
    std::int64_t directories = 0;
    /// With all replicas.
    std::int64_t space = 0;
  };
  struct Quota {
    /// Negative if there is none.
    std::int64_t limit = -1;
    std::int64_t used = 0;
  };

  Totals all;
  /// The part of `all` that only snapshots hold.
  Totals in_snapshots;
  Quota names;
  Quota space;
  std::map<std::string, Quota, std::less<>> by_storage_type;
  /// A policy's name, `not_erasure_coded`, or empty.
  std::string erasure_policy;

  [[nodiscard]] bool is_erasure_coded() const {
    return !erasure_policy.empty() && erasure_policy != not_erasure_coded;
  }
};

/// In bytes.
struct Capacity {
  std::int64_t total = 0;
  std::int64_t used = 0;
  std::int64_t free = 0;
};

}  // namespace howdah
