#include "hadoop/erasure/policy.h"

#include <fmt/format.h>

#include <algorithm>

namespace howdah::hadoop {

ErasurePolicy ErasurePolicy::built_in(std::uint32_t id) {
  const auto policy = [](const char* name, const char* codec, std::size_t data,
                         std::size_t parity) {
    return ErasurePolicy{.name = fmt::format("{}-{}-{}-1024k", name, data, parity),
                         .codec = codec,
                         .data_blocks = data,
                         .parity_blocks = parity,
                         .cell_size = std::size_t{1} << 20U};
  };
  switch (id) {
    case 1:
      return policy("RS", "rs", 6, 3);
    case 2:
      return policy("RS", "rs", 3, 2);
    case 3:
      return policy("RS-LEGACY", "rs-legacy", 6, 3);
    case 4:
      return policy("XOR", "xor", 2, 1);
    case 5:
      return policy("RS", "rs", 10, 4);
    default:
      return {.name = fmt::format("number {}", id)};
  }
}

std::uint64_t ErasurePolicy::block_length(std::size_t index, std::uint64_t group_length) const {
  // Parity is as long as the first data block.
  const std::uint64_t before = index < data_blocks ? index * cell_size : 0;
  const std::uint64_t last_stripe = group_length % stripe_size();
  return (group_length / stripe_size() * cell_size) +
         (std::clamp(last_stripe, before, before + cell_size) - before);
}

LocatedBlock ErasurePolicy::internal_block(const LocatedBlock& group, std::size_t index) const {
  LocatedBlock internal{.block = group.block, .offset = group.offset};
  internal.block.id += index;
  internal.block.length = block_length(index, group.block.length);
  for (std::size_t at = 0; at < group.indices.size(); ++at) {
    if (group.indices[at] != index) continue;
    if (at < group.replicas.size()) internal.replicas.push_back(group.replicas[at]);
    if (at < group.tokens.size()) internal.token = group.tokens[at];
  }
  return internal;
}

}  // namespace howdah::hadoop
