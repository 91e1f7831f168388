// The coder against stripes that Hadoop's own encoders made (java/CoderVectors.java).
#include "hadoop/erasure/coder.h"

#include <bit>

#include "erasure/given.h"
#include "support/errors.h"

namespace howdah::hadoop {
namespace {

class Coder : public testing::TestWithParam<std::uint32_t> {
 public:
  void SetUp() override {
    for (std::size_t index = 0; index < policy.blocks(); ++index) {
      cells.push_back(given(fmt::format("{}.{}", GetParam(), index)));
    }
  }

  ErasurePolicy policy = ErasurePolicy::built_in(GetParam());
  std::vector<std::string> cells;
};

TEST_P(Coder, KnowsThePolicyByItsNumber) {
  EXPECT_EQ(policy.name, given(fmt::format("{}.name", GetParam())));
}

TEST_P(Coder, GivesHadoopsParityHoweverTheDataIsCut) {
  ParityEncoder encoder(policy);
  for (const std::size_t piece : {1021UZ, 512UZ, 65UZ, 31UZ, 1UZ}) {
    for (std::size_t index = 0; index < policy.data_blocks; ++index) {
      for (std::size_t column = 0; column < cells[index].size(); column += piece) {
        encoder.add(index, column, cells[index].substr(column, piece));
      }
    }
    EXPECT_TRUE(std::ranges::equal(encoder.cells(), std::span(cells).subspan(policy.data_blocks)))
        << piece;
    encoder.clear();
  }
}

TEST_P(Coder, DecodesAfterEveryLossThatParityCovers) {
  for (unsigned kept = 0; kept < 1U << policy.blocks(); ++kept) {
    if (std::cmp_not_equal(std::popcount(kept), policy.data_blocks)) continue;
    for (const std::size_t length : {1UZ, 63UZ, 1021UZ}) {
      std::vector<std::string> stripe(cells.size(), std::string(length, '?'));
      std::vector<std::size_t> sources;
      std::vector<char*> places;
      for (std::size_t index = 0; index < cells.size(); ++index) {
        places.push_back(stripe[index].data());
        if (((kept >> index) & 1U) == 0) continue;
        sources.push_back(index);
        cells[index].copy(places.back(), length);
      }
      Decoder(policy, sources).decode(places, length);
      for (std::size_t index = 0; index < policy.data_blocks; ++index) {
        ASSERT_TRUE(cells[index].starts_with(stripe[index])) << kept << " " << length;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, Coder, testing::Range(1U, 6U));

}  // namespace
}  // namespace howdah::hadoop
