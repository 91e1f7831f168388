// Keys that MinIO cannot hold, and page edges at every place.

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <set>

#include "base/text.h"
#include "ops/walk/walker.h"
#include "store/batch_removal.h"
#include "support/errors.h"
#include "support/memory_bucket.h"
#include "support/store_helpers.h"

namespace howdah {
namespace {

using testing::ElementsAre;

class ObjectStoreTest : public testing::Test {
 public:
  void put(const std::string& key, std::string_view bytes = "x") const {
    ASSERT_TRUE(MemoryBucket(content, [] {}).put(key, bytes, {}));
  }
  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> all;
    for (const auto& [key, stored] : content->objects) all.push_back(key);
    return all;
  }

  std::shared_ptr<MemoryBucket::Content> content = std::make_shared<MemoryBucket::Content>();
  std::shared_ptr<Store> store = open_memory_store(content, 2);
};

/// Directories end in '/'.
std::vector<std::string> walk(const std::shared_ptr<Store>& store, bool flat) {
  std::vector<std::string> found;
  Walker walker({store, "/"}, {.enter = [](const WalkStep&) { return true; }, .enters_most = flat});
  while (const WalkStep* step = walker.next()) {
    if (step->error) throw Error(*step->error);
    if (!step->leaving) found.push_back(step->entry.relative + (step->is_directory() ? "/" : ""));
  }
  return found;
}

TEST_F(ObjectStoreTest, AnyKeysAreWalkedInNameOrderAtAnyPageSize) {
  std::mt19937 random(7);  // NOLINT(*-msc32-c,*-msc51-cpp,bugprone-random-generator-seed)
  constexpr std::array names{"a", "a-", "a-b", "a.b", "a.b.c", "a b", "a0", "b", "b!", "é"};
  for (int round = 0; round < 60; ++round) {
    content->objects.clear();
    std::set<std::string> paths;
    for (std::size_t count = random() % 40; count > 0; --count) {
      std::string key;
      for (std::size_t depth = random() % 3; depth > 0; --depth) {
        paths.insert(key.append(names.at(random() % names.size())) += '/');
      }
      if (key.empty() || random() % 5 != 0) key += names.at(random() % names.size());
      paths.insert(key);
      put(key, key.ends_with('/') || random() % 3 == 0 ? "" : "x");
    }
    std::erase_if(paths, [&](const std::string& path) {
      return paths.contains(path + '/') && content->objects.at(path).bytes.empty();
    });
    std::vector<std::string> expected(paths.begin(), paths.end());
    std::ranges::sort(expected, {}, [](const std::string& path) { return split(path, '/'); });
    for (const std::size_t page_size : {1, 2, 3, 7, 1000}) {
      const auto paged = open_memory_store(content, page_size);
      ASSERT_EQ(walk(paged, false), expected) << round << ' ' << page_size;
      ASSERT_EQ(walk(paged, true), expected) << round << ' ' << page_size;
    }
  }
}

TEST_F(ObjectStoreTest, ALongRunOfNamesIsNotHeldBack) {
  for (int i = 100; i < 400; ++i) put(fmt::format("part-{}.csv", i));
  std::atomic<int> requests = 0;
  const auto counted = open_memory_store(content, 10, [&] { ++requests; });
  EXPECT_EQ(counted->list("/").get().entries.size(), 9);
  EXPECT_EQ(requests, 2);
}

TEST_F(ObjectStoreTest, AFileAndADirectoryOfOneNameAreRemovedApart) {
  put("a", "data");
  put("a/b");
  EXPECT_THAT(walk(store, false), ElementsAre("a", "a/", "a/b"));
  EXPECT_EQ(read_file(*store, "/a"), "data");
  store->remove("/a", true).get();
  EXPECT_FAILS(not_found, "/a",
               remove_listed(*store, "/a", {.type = EntryType::directory}, true).get());
  EXPECT_THAT(keys(), ElementsAre("a"));
  put("a/b");
  store->remove("/a", false).get();
  EXPECT_THAT(keys(), ElementsAre("a/b"));
}

TEST_F(ObjectStoreTest, AKeyThatIsNoPathIsNamedAndLeftAlone) {
  for (const char* stray : {"d//b", "d/../outside", "d/.", "d/..", "d/./b"}) {
    content->objects.clear();
    for (const char* key : {stray, "d/b", "outside"}) put(key);
    for (const bool flat : {false, true}) EXPECT_FAILS(invalid_path, "'d/", walk(store, flat));
    EXPECT_FAILS(invalid_path, stray, store->remove("/d", true).get());
    EXPECT_THAT(keys(), ElementsAre(stray, "outside"));
  }
}

}  // namespace
}  // namespace howdah
