// Reads ranges of a file that test_erasure_coding.py has damaged, as no command does.
#include <gtest/gtest.h>

#include <random>

#include "connection/connections.h"
#include "erasure/given.h"

namespace howdah {
namespace {

TEST(Ranges, AllGiveTheFilesBytes) {
  const std::string content = given("content");
  Connections connections({});
  const Location file = connections.resolve(given("url"), Intent::remove);
  const auto reader = file.store->open(file.path);
  std::mt19937 random(5);  // NOLINT(*-msc32-c,*-msc51-cpp,bugprone-random-generator-seed)
  // On or beside a multiple of 1 KiB, where cells, stripes and groups end, or anywhere.
  const auto some = [&](std::size_t limit) {
    const std::size_t any = random() % (limit + 1);
    if (random() % 3 == 0) return any;
    return std::clamp<std::size_t>((any / 1024 * 1024) + (random() % 3), 1, limit + 1) - 1;
  };
  for (int round = 0; round < 120; ++round) {
    const std::size_t offset = some(content.size());
    const std::size_t length = some((content.size() - offset) >> (random() % 4));
    std::string bytes;
    reader->stream(offset, length, [&](std::string_view piece) { bytes += piece; });
    ASSERT_TRUE(bytes == content.substr(offset, length)) << length << " at " << offset;
  }
}

}  // namespace
}  // namespace howdah
