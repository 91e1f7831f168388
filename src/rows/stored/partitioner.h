// Divides files into partitions of even size whose bytes lie close together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "rows/stored/stored_file.h"
#include "store/block_locations.h"

namespace howdah::rows {

struct Partition {
  /// In file order, with neighbours joined.
  std::vector<Piece> pieces;
  std::uint64_t bytes = 0;
  /// All that hold the whole partition; if none does, the three that hold most, best first.
  std::vector<std::string> hosts;
  std::vector<std::string> racks;
};

/// A block of a splittable file, or all of another.
struct Parcel {
  /// A host or a rack, by its number, and how much of the parcel it holds.
  struct Share {
    std::uint32_t place = 0;
    float fraction = 0;
  };

  Piece piece;
  bool splittable = false;
  std::vector<Share> hosts;
  std::vector<Share> racks;
};

class Partitioner {
 public:
  /// Adds the next file. `blocks` may be empty, and need not end where the file does.
  void add(std::uint64_t size, bool splittable, std::span<const BlockLocation> blocks);

  /// At most `count` partitions, in the order of their first pieces, with every byte and every
  /// empty file in one of them. First come those that a host can fill by itself, then a rack.
  /// Where all files are splittable, sizes differ by one byte at most.
  std::vector<Partition> divide(std::size_t count) &&;

 private:
  struct Names {
    std::uint32_t number(const std::string& name);

    std::vector<std::string> names;
    std::map<std::string, std::uint32_t> numbers;
  };

  void add_shares(Parcel& parcel, const BlockLocation& block, double weight);
  [[nodiscard]] Partition describe(std::vector<Parcel> parcels) const;

  std::size_t files_ = 0;
  std::vector<Parcel> parcels_;
  Names hosts_;
  Names racks_;
};

}  // namespace howdah::rows
