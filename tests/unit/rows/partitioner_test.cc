#include "rows/stored/partitioner.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace howdah::rows {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// Host "a1" is in rack "/a".
BlockLocation block(std::uint64_t offset, std::uint64_t length,
                    const std::vector<std::string>& hosts) {
  BlockLocation location{.offset = offset, .length = length};
  for (const std::string& host : hosts) {
    location.hosts.push_back({.name = host, .rack = "/" + host.substr(0, 1)});
  }
  return location;
}

std::vector<std::uint64_t> sizes_of(const std::vector<Partition>& partitions) {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(partitions.size());
  for (const Partition& partition : partitions) sizes.push_back(partition.bytes);
  return sizes;
}

TEST(Partitioner, GroupsByNodeThenByRackThenAnyhow) {
  Partitioner partitioner;
  std::vector<BlockLocation> blocks;
  for (const char* host : {"a1", "b1", "a2", "a1", "b2", "c1"}) {
    blocks.push_back(block(blocks.size() * 10, 10, {host}));
  }
  partitioner.add(60, true, blocks);
  const std::vector<Partition> partitions = std::move(partitioner).divide(3);
  ASSERT_THAT(sizes_of(partitions), ElementsAre(20, 20, 20));
  EXPECT_THAT(partitions[0].hosts, ElementsAre("a1"));
  EXPECT_THAT(partitions[1].hosts, ElementsAre("b1", "b2"));
  EXPECT_THAT(partitions[1].racks, ElementsAre("/b"));
  EXPECT_THAT(partitions[2].racks, ElementsAre("/a", "/c"));
}

TEST(Partitioner, AWholeFileIsPlacedByAllItsBlocks) {
  Partitioner partitioner;
  partitioner.add(30, false, std::vector{block(0, 10, {"a1", "b1"}), block(10, 20, {"b1", "c1"})});
  EXPECT_THAT(std::move(partitioner).divide(5).at(0).hosts, ElementsAre("b1"));
}

TEST(Partitioner, AStripedBlockBelongsToNoSingleHost) {
  Partitioner partitioner;
  BlockLocation group = block(0, 30, {"a1", "a2", "b1"});
  group.striped = true;
  partitioner.add(30, true, {&group, 1});
  EXPECT_THAT(std::move(partitioner).divide(1).at(0).racks, ElementsAre("/a", "/b"));
}

TEST(Partitioner, TheRestIsBalancedAroundFilesThatCannotBeCut) {
  Partitioner partitioner;
  partitioner.add(1000, false, {});
  for (int i = 0; i < 4; ++i) partitioner.add(20, false, {});
  partitioner.add(40, true, {});
  partitioner.add(0, false, {});
  EXPECT_THAT(sizes_of(std::move(partitioner).divide(4)), UnorderedElementsAre(1000, 40, 40, 40));
}

struct RandomFile {
  std::uint64_t size = 0;
  bool splittable = false;
};

std::vector<BlockLocation> random_blocks(std::uint64_t size, std::mt19937& random) {
  std::vector<BlockLocation> blocks;
  // The NameNode may know of more or less than the listing did.
  for (std::uint64_t at = 0; at < size && random() % 20 > 0; at += blocks.back().length) {
    std::vector<std::string> hosts(random() % 4);
    for (std::string& host : hosts) host = {"abc"[random() % 3], "123"[random() % 3]};
    blocks.push_back(block(at, 1 + (random() % 64), hosts));
    blocks.back().striped = random() % 10 == 0;
  }
  return blocks;
}

void expect_every_byte_once(const std::vector<RandomFile>& files,
                            const std::vector<Partition>& partitions) {
  std::vector<std::vector<Piece>> pieces(files.size());
  for (const Partition& partition : partitions) {
    for (const Piece& piece : partition.pieces) pieces[piece.file].push_back(piece);
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::ranges::sort(pieces[i], {}, &Piece::offset);
    std::uint64_t covered = 0;
    for (const Piece& piece : pieces[i]) {
      EXPECT_EQ(std::exchange(covered, covered + piece.length), piece.offset);
      EXPECT_EQ(piece.length == 0, files[i].size == 0);
    }
    EXPECT_EQ(covered, files[i].size);
    if (!files[i].splittable || files[i].size == 0) {
      EXPECT_EQ(pieces[i].size(), 1);
    }
  }
}

TEST(Partitioner, AnyFilesAreCoveredOnceAndEvenlyByNoMoreThanWereAskedFor) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Partitioner partitioner;
    std::vector<RandomFile> files(1 + (random() % 20));
    std::uint64_t total = 0;
    std::uint64_t largest_whole = 0;
    for (RandomFile& file : files) {
      file = {.size = random() % 8 == 0 ? 0 : random() % 300,
              .splittable = seed % 2 == 0 || random() % 2 == 0};
      partitioner.add(file.size, file.splittable, random_blocks(file.size, random));
      total += file.size;
      if (!file.splittable) largest_whole = std::max(largest_whole, file.size);
    }
    const std::size_t count = 1 + (random() % 30);
    const std::vector<Partition> partitions = std::move(partitioner).divide(count);
    ASSERT_LE(partitions.size(), count);
    expect_every_byte_once(files, partitions);
    const auto [least, most] = std::ranges::minmax(sizes_of(partitions));
    EXPECT_LE(most, (total / count) + 1 + (2 * largest_whole));
    if (largest_whole == 0) {
      EXPECT_LE(most - least, 1);
    }
  }
}

}  // namespace
}  // namespace howdah::rows
