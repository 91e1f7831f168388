// Hadoop's three codecs are all linear codes over GF(2^8): each block is a sum of the data blocks,
// weighted by one row of a matrix. They differ only in that matrix.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/erasure/policy.h"

namespace howdah::hadoop {

/// Refuses by name a policy whose codec or shape is unknown.
void require_supported(const ErasurePolicy& policy);

/// Adds up a stripe's parity as its data goes by, so that the data need not be kept.
class ParityEncoder {
 public:
  explicit ParityEncoder(const ErasurePolicy& policy);

  /// Adds `data`, which lies at `column` in the stripe's cell of data block `index`.
  void add(std::size_t index, std::size_t column, std::string_view data);
  /// One cell for each parity block, as long as the longest data cell.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Begins the next stripe.
  void clear();

 private:
  int data_blocks_;
  std::vector<unsigned char> tables_;
  std::vector<std::string> cells_;
};

/// Computes the data blocks that are not among `sources` from those that are.
class Decoder {
 public:
  /// `sources` are the indices of as many different blocks as the policy has data blocks.
  Decoder(const ErasurePolicy& policy, std::vector<std::size_t> sources);

  [[nodiscard]] const std::vector<std::size_t>& sources() const { return sources_; }

  /// `blocks` has a place for each index. Reads `length` bytes at those of the sources, and writes
  /// as many at those of the other data blocks.
  void decode(std::span<char* const> blocks, std::size_t length);

 private:
  std::vector<std::size_t> sources_;
  std::vector<std::size_t> missing_;
  std::vector<unsigned char> tables_;
};

}  // namespace howdah::hadoop
