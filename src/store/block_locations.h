#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/future.h"

namespace howdah {

/// A server that holds data.
struct DataHost {
  /// As a scheduler knows it, without a port.
  std::string name;
  /// Such as "/dc1/rack7"; empty if unknown.
  std::string rack;
};

/// One block of a file, or one group of an erasure-coded file.
struct BlockLocation {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  /// None if the block is missing.
  std::vector<DataHost> hosts;
  /// Each host has only a share of the bytes, not a copy of all.
  bool striped = false;
};

/// What a Store also is if it can say where a file's bytes lie. See store/facet.h.
class BlockLocations {
 public:
  virtual ~BlockLocations() = default;

  /// In order and without gaps. A block that is still being written may be short, or left out.
  virtual Future<std::vector<BlockLocation>> locate_blocks(const std::string& path) = 0;
};

}  // namespace howdah
