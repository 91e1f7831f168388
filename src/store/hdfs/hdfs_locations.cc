#include "store/hdfs/hdfs_locations.h"

#include <cstddef>
#include <utility>

namespace howdah {

std::vector<BlockLocation> block_locations_of(hadoop::FileLayout layout) {
  if (layout.open_block) layout.blocks.push_back(*std::move(layout.open_block));
  const auto& erasure = layout.encoding.erasure;
  std::vector<BlockLocation> locations;
  for (const hadoop::LocatedBlock& block : layout.blocks) {
    BlockLocation location{
        .offset = block.offset, .length = block.block.length, .striped = erasure.has_value()};
    for (std::size_t i = 0; i < block.replicas.size(); ++i) {
      if (erasure && i < block.indices.size() && block.indices[i] >= erasure->data_blocks) continue;
      const hadoop::Replica& replica = block.replicas[i];
      location.hosts.push_back(
          {.name = replica.host.empty() ? replica.ip : replica.host, .rack = replica.rack});
    }
    locations.push_back(std::move(location));
  }
  return locations;
}

}  // namespace howdah
