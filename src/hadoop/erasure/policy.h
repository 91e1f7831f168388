// An erasure-coded file is a series of block groups. A group's bytes are dealt in cells to its data
// blocks, and each round of cells, a stripe, is followed by a cell in each parity block:
//
//   index      0       1       2     |  3        4
//   stripe 0   cell 0  cell 1  cell 2   parity   parity
//   stripe 1   cell 3  ce               parity   parity
//
// Parity treats what is missing from the last stripe as zeros. An empty block does not exist.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "hadoop/block.h"

namespace howdah::hadoop {

/// As the NameNode gave it. The arithmetic holds once `require_supported` (coder.h) has passed.
struct ErasurePolicy {
  std::string name;
  std::string codec;
  std::size_t data_blocks = 0;
  std::size_t parity_blocks = 0;
  std::size_t cell_size = 0;

  /// One of the policies that a NameNode names only by number. An unknown one has no codec.
  static ErasurePolicy built_in(std::uint32_t id);

  [[nodiscard]] std::size_t blocks() const { return data_blocks + parity_blocks; }
  /// The data in a stripe.
  [[nodiscard]] std::uint64_t stripe_size() const { return data_blocks * cell_size; }
  /// The data block that holds this byte of a group.
  [[nodiscard]] std::size_t index_at(std::uint64_t offset) const {
    return offset / cell_size % data_blocks;
  }
  /// The length of one block in a group of `group_length` bytes.
  [[nodiscard]] std::uint64_t block_length(std::size_t index, std::uint64_t group_length) const;
  /// One block of `group`, with its own id, length and token. It may have no replica, or several.
  [[nodiscard]] LocatedBlock internal_block(const LocatedBlock& group, std::size_t index) const;
};

}  // namespace howdah::hadoop
