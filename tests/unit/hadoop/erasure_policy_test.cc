#include "hadoop/erasure/coder.h"
#include "support/errors.h"

namespace howdah::hadoop {
namespace {

using testing::ElementsAre;
using testing::Field;

ErasurePolicy policy(const std::string& codec = "rs", std::size_t data = 3, std::size_t cell = 4) {
  return {
      .name = "ODD", .codec = codec, .data_blocks = data, .parity_blocks = 2, .cell_size = cell};
}

TEST(ErasurePolicy, BlockLengthsFollowFromDealingTheBytes) {
  const ErasurePolicy rs = policy();
  std::vector<std::uint64_t> dealt(rs.data_blocks);
  for (std::uint64_t length = 0; length < 40; ++dealt[rs.index_at(length++)]) {
    for (std::size_t index = 0; index < rs.blocks(); ++index) {
      EXPECT_EQ(rs.block_length(index, length), dealt[index < rs.data_blocks ? index : 0]);
    }
  }
}

TEST(ErasurePolicy, LocationsMayBeUnorderedMissingOrDuplicated) {
  const LocatedBlock group{
      .block = {.id = 160, .length = 5},
      .replicas = {{.uuid = "a"}, {.uuid = "b"}, {.uuid = "c"}},
      .indices = {1, 4, 1, 0},
      .tokens = {
          {.identifier = "1"}, {.identifier = "4"}, {.identifier = "1"}, {.identifier = "0"}}};
  const LocatedBlock twice = policy().internal_block(group, 1);
  EXPECT_EQ(twice.block.id, 161);
  EXPECT_EQ(twice.block.length, 1);
  EXPECT_EQ(twice.token.identifier, "1");
  EXPECT_THAT(twice.replicas, ElementsAre(Field(&Replica::uuid, "a"), Field(&Replica::uuid, "c")));
  const LocatedBlock only_token = policy().internal_block(group, 0);
  EXPECT_TRUE(only_token.replicas.empty());
  EXPECT_EQ(only_token.token.identifier, "0");
  EXPECT_TRUE(policy().internal_block(group, 3).replicas.empty());
}

TEST(ErasurePolicy, WhatIsUnknownIsRefusedByName) {
  EXPECT_FAILS(unsupported, "\"hhxor\"", require_supported(policy("hhxor")));
  EXPECT_FAILS(unsupported, "number 6", require_supported(ErasurePolicy::built_in(6)));
  for (const ErasurePolicy& odd : {policy("xor"), policy("rs", 0), policy("rs", 15),
                                   policy("rs", 3, 0), policy("rs", 3, 1UZ << 30U)}) {
    EXPECT_FAILS(unsupported, "ODD", require_supported(odd));
  }
}

}  // namespace
}  // namespace howdah::hadoop
