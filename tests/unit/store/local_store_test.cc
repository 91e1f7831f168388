// What only local files have. What all stores share is in contract/.
#include "store/local/local_store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/descriptor.h"
#include "base/worker_pool.h"
#include "store/local/rename.h"
#include "store/local/sorted_names.h"
#include "store/staged_writer.h"
#include "support/errors.h"
#include "support/store_helpers.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class LocalStore : public testing::Test {
 public:
  std::string make_pipe() const {
    EXPECT_EQ(::mkfifo(dir.path("pipe").c_str(), 0600), 0);
    return dir.path("pipe");
  }

  void replace(const std::string& path, std::string_view content) const {
    const auto writer = create_staged(*store, path, {.replace = true});
    writer->write(content);
    writer->commit();
  }

  TempDir dir;
  std::shared_ptr<Store> store = make_local_store();
};

TEST(SortedNames, SortsManyRunsOfNamesThatShareStartsAndEnds) {
  std::mt19937 random(7);  // NOLINT(*-msc32-c,*-msc51-cpp,bugprone-random-generator-seed)
  std::vector<std::string> expected;
  local::SortedNames names;
  for (int i = 0; i < 12'000; ++i) {
    std::string name(random() % 300, 'a');
    for (auto length = 1 + (random() % 6); length > 0; --length) name += "ab\xc3"[random() % 3];
    name.append(random() % 300, 'b');
    names.add(name);
    expected.push_back(name);
  }
  names.finish();
  std::ranges::sort(expected);
  std::vector<std::string> taken;
  while (!names.empty()) taken.push_back(names.take());
  EXPECT_TRUE(taken == expected);
}

TEST_F(LocalStore, LinksAreEntriesOfTheirOwn) {
  dir.write("real/file", "data");
  fs::create_symlink("real", dir.path("link"));
  fs::create_symlink("link/../real/missing", dir.path("dangling"));
  fs::create_symlink("loop", dir.path("loop"));
  EXPECT_EQ(store->stat(dir.path("link")).get().type, EntryType::link);
  EXPECT_EQ(store->list(dir.path()).get().entries.at(0).type, EntryType::link);
  EXPECT_EQ(store->follow_link(dir.path("link")), dir.path("real"));
  EXPECT_EQ(store->follow_link(dir.path("link/file")), dir.path("link/file"));
  EXPECT_EQ(store->follow_link(dir.path("dangling")), dir.path("real/missing"));
  EXPECT_FAILS(invalid_path, dir.url("loop"), store->follow_link(dir.path("loop")));
  EXPECT_FAILS(already_exists, "dangling", store->create(dir.path("dangling"), {}));
  EXPECT_FAILS(not_a_directory, "dangling", store->create(dir.path("dangling/a"), {}));
}

TEST_F(LocalStore, RemoveFollowsNoLink) {
  dir.write("kept/file", "data");
  dir.write("tree/sub/file", "data");
  fs::create_symlink(dir.path("kept"), dir.path("tree/sub/link"));
  fs::create_symlink(dir.path("kept"), dir.path("link"));
  store->remove(dir.path("tree"), true).get();
  store->remove(dir.path("link"), true).get();
  EXPECT_THAT(names_in(*store, dir.path()), ElementsAre("kept"));
  EXPECT_EQ(dir.read("kept/file"), "data");
}

TEST_F(LocalStore, RemovesATreeDeeperThanAnyPath) {
  Descriptor level(::open(dir.path().c_str(), O_RDONLY));
  for (int depth = 0; depth < 1100; ++depth) {
    ASSERT_EQ(::mkdirat(level.get(), "deep", 0700), 0);
    level = Descriptor(::openat(level.get(), "deep", O_RDONLY));
  }
  level = Descriptor();
  store->remove(dir.path("deep"), true).get();
  EXPECT_FALSE(dir.exists("deep"));
}

TEST_F(LocalStore, RenameByClaimingReplacesNothing) {
  const auto rename = [&](const char* from, const char* to) {
    return local::rename_by_claiming(dir.path(from).c_str(), dir.path(to).c_str());
  };
  dir.write("a", "first");
  dir.write("b", "second");
  dir.write("full/file", "third");
  dir.make_directory("empty");
  EXPECT_EQ(rename("a", "b"), EEXIST);
  EXPECT_EQ(rename("full", "empty"), EEXIST);
  EXPECT_EQ(rename("full", "full/below"), EINVAL);
  EXPECT_EQ(rename("a", "c"), 0);
  EXPECT_EQ(rename("full", "moved"), 0);
  EXPECT_THAT(names_in(*store, dir.path()), ElementsAre("b", "c", "empty", "moved"));
  EXPECT_THAT(names_in(*store, dir.path("moved")), ElementsAre("file"));
  EXPECT_EQ(dir.read("b") + dir.read("c"), "secondfirst");
}

TEST_F(LocalStore, AReaderNoticesAFileCutShort) {
  const auto reader = store->open(dir.write("file", "0123456789"));
  fs::resize_file(dir.path("file"), 4);
  std::string buffer(10, ' ');
  EXPECT_FAILS(changed, dir.url("file"), reader->read(0, buffer));
}

TEST_F(LocalStore, WhatHasNoLengthIsNotReadAsEmpty) {
  EXPECT_FAILS(unsupported, dir.url("pipe"), store->open(make_pipe()));
  EXPECT_FAILS(unsupported, "/dev/null", store->open("/dev/null"));
  EXPECT_FAILS(unsupported, "/proc/self/status", store->open("/proc/self/status"));
}

TEST_F(LocalStore, AppendsToTheNullDevice) {
  const auto writer = store->append("/dev/null");
  writer->write(noise(100'000));
  EXPECT_NO_THROW(writer->commit());
}

TEST_F(LocalStore, APipeIsWrittenToAndNeverReplaced) {
  const std::string pipe = make_pipe();
  const std::string content = noise(300'000);
  WorkerPool pool(1);
  auto written = pool.submit([&] { replace(pipe, content); });
  EXPECT_TRUE(dir.read("pipe") == content);
  written.get();
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(LocalStore, WaitingForAPipesReaderCanBeCancelled) {
  const std::string pipe = make_pipe();
  WorkerPool pool(1);
  auto opened = pool.submit([&] { store->append(pipe); });
  sleep_for(std::chrono::milliseconds(30));
  pool.cancel();
  EXPECT_FAILS(cancelled, "", opened.get());
}

TEST_F(LocalStore, ReplacingALinkReplacesItsTarget) {
  dir.write("real/file", "old");
  fs::create_symlink("real/file", dir.path("link"));
  replace(dir.path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(dir.path("link")));
  EXPECT_EQ(dir.read("real/file"), "new");
}

TEST_F(LocalStore, AbortingSparesAFileThatTookTheName) {
  auto writer = store->create(dir.path("file"), {});
  fs::rename(dir.write("other", "theirs"), dir.path("file"));
  EXPECT_FAILS(changed, dir.url("file"), writer->commit());
  writer.reset();
  EXPECT_EQ(dir.read("file"), "theirs");
}

TEST_F(LocalStore, ADeadWritersFileIsTakenOver) {
  EXPECT_EXIT(
      {
        const auto writer = store->append(dir.path("file"));
        writer->write("synced");
        writer->sync();
        ::_exit(0);
      },
      testing::ExitedWithCode(0), "");
  store->append(dir.path("file"))->commit();
  EXPECT_EQ(dir.read("file"), "synced");
}

TEST_F(LocalStore, ANulDoesNotCutAPathShort) {
  const std::string path = dir.write("file", "data") + std::string("\0.tmp", 5);
  EXPECT_FAILS(invalid_path, "NUL", store->remove(path, false).get());
  EXPECT_FAILS(invalid_path, "NUL", store->append(path));
  EXPECT_TRUE(dir.exists("file"));
}

}  // namespace
}  // namespace howdah
