#pragma once

#include <vector>

#include "hadoop/namenode/namenode.h"
#include "store/block_locations.h"

namespace howdah {

/// Of an erasure-coded group, only the hosts with data are given, and not those with parity.
std::vector<BlockLocation> block_locations_of(hadoop::FileLayout layout);

}  // namespace howdah
