#include <random>

#include "base/worker_pool.h"
#include "contract/store_contract.h"

namespace howdah {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Where HDFS starts a new chunk, packet and block; cluster tests use blocks of this size.
constexpr std::size_t chunk = 512;
constexpr std::size_t packet = 126 * chunk;
constexpr std::size_t block = std::size_t{1} << 20;

TEST_P(StoreContract, ContentSurvivesAtEveryEdge) {
  put("empty");
  EXPECT_EQ(read("empty"), "");
  for (const std::size_t edge : {chunk, packet, packet + chunk, 128 * chunk, block, 2 * block}) {
    for (const std::size_t size : {edge - 1, edge, edge + 1}) {
      const std::string name = std::to_string(size);
      const std::string content = noise(size);
      put(name, content);
      EXPECT_EQ(stat(name).size, size);
      EXPECT_TRUE(read(name) == content) << size;
    }
  }
}

TEST_P(StoreContract, WritesOfAnySizeAndFlushesKeepTheirOrder) {
  std::mt19937 random(3);  // NOLINT(*-msc32-c,*-msc51-cpp,bugprone-random-generator-seed)
  const std::string content = noise((2 * block) + 77);
  const auto writer = store->create(at("file"), {.appendable = true});
  for (std::string_view rest = content; !rest.empty();) {
    const std::string_view piece = rest.substr(0, random() % (std::size_t{1} << (random() % 19)));
    writer->write(piece);
    rest.remove_prefix(piece.size());
    if (random() % 8 == 0) writer->flush();
  }
  writer->commit();
  EXPECT_TRUE(read("file") == content);
}

TEST_P(StoreContract, RangesAreReadInParallel) {
  const std::string content = noise((2 * block) + 1000);
  put("file", content);
  const auto reader = store->open(at("file"));
  EXPECT_GT(reader->part_size(), 0);
  WorkerPool pool(4);
  std::vector<Future<bool>> reads;
  for (const std::size_t offset : {0UZ, 1UZ, chunk - 1, packet, block - 1, block, content.size()}) {
    for (const std::size_t length : {0UZ, 1UZ, chunk + 1, block + 2, content.size()}) {
      reads.push_back(pool.submit([&, offset, length] {
        const std::string expected = content.substr(offset, length);
        std::string buffer(expected.size(), '\0');
        reader->read(offset, buffer);
        std::string streamed;
        reader->stream(offset, expected.size(), [&](std::string_view bytes) { streamed += bytes; });
        return buffer == expected && streamed == expected;
      }));
    }
  }
  for (std::size_t i = 0; i < reads.size(); ++i) EXPECT_TRUE(reads[i].get()) << i;
}

TEST_P(StoreContract, ARangePastTheEndGivesNothing) {
  put("file", "0123456789");
  const auto reader = store->open(at("file"));
  const ByteSink unwanted = [](std::string_view) { ADD_FAILURE() << "bytes were given"; };
  EXPECT_FAILS(usage, url("file"), reader->stream(5, 6, unwanted));
  EXPECT_FAILS(usage, url("file"), reader->stream(11, 0, unwanted));
  EXPECT_FAILS(usage, url("file"), reader->stream(5, UINT64_MAX, unwanted));
}

TEST_P(StoreContract, WhatASinkThrowsPassesThrough) {
  put("file", "data");
  const auto reader = store->open(at("file"));
  int calls = 0;
  const auto result = attempt([&] {
    reader->stream(0, 4,
                   [&](std::string_view) { fail(ErrorCode::connection, "sink {}", ++calls); });
  });
  ASSERT_TRUE(failed_with(result, ErrorCode::connection));
  EXPECT_EQ(result.error().message(), "sink 1");
  std::string again(4, ' ');
  reader->read(0, again);
  EXPECT_EQ(again, "data");
}

TEST_P(StoreContract, AReaderKeepsTheVersionItOpened) {
  auto writer = store->create(at("file"), {.appendable = true});
  writer->write("old");
  writer->commit();
  const auto reader = store->open(at("file"));
  writer = store->append(at("file"));
  writer->write(" and more");
  writer->commit();
  rename("file", "moved");
  put("file", "new");
  std::string content(reader->size(), ' ');
  if (GetParam().objects) {
    EXPECT_FAILS(changed, url("file"), reader->read(0, content));
    return;
  }
  reader->read(0, content);
  EXPECT_EQ(content, "old");
}

TEST_P(StoreContract, ADirectoryIsNotAFile) {
  mkdir("dir");
  EXPECT_FAILS(is_a_directory, url("dir"), store->open(at("dir")));
  EXPECT_FAILS(is_a_directory, url("dir"), store->append(at("dir")));
  EXPECT_FAILS(already_exists, url("dir"), put("dir"));
}

TEST_P(StoreContract, CreateMakesParentsAndReplacesNothing) {
  const auto writer = store->create(at("a/b/file"), {.permissions = 0662});
  if (store->capabilities().creates_whole) {
    EXPECT_FAILS(not_found, url("a/b/file"), stat("a/b/file"));
  } else {
    EXPECT_FAILS(already_exists, url("a/b/file"), put("a/b/file", "while open"));
  }
  writer->write("first");
  writer->commit();
  EXPECT_FAILS(already_exists, url("a/b/file"), put("a/b/file", "second"));
  EXPECT_EQ(read("a/b/file"), "first");
  EXPECT_TRUE(GetParam().objects || stat("a/b/file").permissions == 0640);
}

TEST_P(StoreContract, OfTwoThatCreateALargeFileAtOnceOneFails) {
  const std::string content = noise((17 * block) + 1);
  const auto winner = store->create(at("file"), {});
  Result<std::unique_ptr<Writer>> loser = attempt([&] { return store->create(at("file"), {}); });
  ASSERT_EQ(loser.has_value(), store->capabilities().creates_whole);
  if (loser) (*loser)->write(noise(9 * block, 2));
  winner->write(content);
  winner->commit();
  EXPECT_FAILS(already_exists, url("file"), unwrap(std::move(loser))->commit());
  EXPECT_TRUE(read("file") == content);
}

TEST_P(StoreContract, ALargeFileIsAppendedToAndReadWhole) {
  const std::string content = noise((42 * block) + 3);
  const std::string_view all = content;
  auto writer = store->create(at("file"), {.appendable = true});
  writer->write(all.substr(0, (33 * block) + 1));
  writer->commit();
  writer = store->append(at("file"));
  writer->write(all.substr((33 * block) + 1, 1));
  writer->sync();
  writer->write(all.substr((33 * block) + 2));
  writer->commit();
  std::string streamed;
  store->open(at("file"))->stream(0, all.size(), [&](auto bytes) { streamed += bytes; });
  EXPECT_TRUE(streamed == content);
}

TEST_P(StoreContract, FlushedBytesAreVisibleAndOpenFilesKnown) {
  const auto writer = store->create(at("file"), {.appendable = true});
  writer->write("one");
  writer->flush();
  EXPECT_EQ(read("file"), "one");
  writer->write(" two");
  writer->sync();
  EXPECT_EQ(read("file"), "one two");
  EXPECT_EQ(store->is_being_written(at("file")).get(),
            store->capabilities().knows_open_files && !GetParam().holds_no_lease);
  writer->commit();
  EXPECT_FALSE(store->is_being_written(at("file")).get());
}

TEST_P(StoreContract, AnyFileIsFlushedSyncedAndAppendedToOrThatIsRefused) {
  const auto check = [](const Result<void>& result, bool is_refused) {
    EXPECT_TRUE(is_refused ? failed_with(result, ErrorCode::unsupported) : result.has_value());
  };
  for (const auto step : {&Writer::flush, &Writer::sync}) {
    const auto writer = store->create(at("open"), {});
    writer->write("data");
    check(attempt([&] { std::invoke(step, *writer); }), only_appendable_files_flush());
  }
  put("closed", "data");
  check(attempt([&] { store->append(at("closed"))->commit(); }), GetParam().erasure_coded);
  EXPECT_EQ(read("closed"), "data");
}

TEST_P(StoreContract, AppendsAtOddLengths) {
  const std::string content = noise((2 * block) + 5);
  std::size_t size = 0;
  for (const std::size_t end :
       {0UZ, 1UZ, 1UZ, chunk - 1, chunk, chunk + 3, packet + 9, block, block + 1, content.size()}) {
    const auto writer = store->append(at("new/file"));
    writer->write(std::string_view(content).substr(size, end - size));
    writer->commit();
    size = end;
    EXPECT_TRUE(read("new/file") == content.substr(0, size)) << size;
  }
}

TEST_P(StoreContract, ALiveWritersFileIsBusyOrShared) {
  const auto writer = store->append(at("file"));
  if (GetParam().holds_no_lease) {
    const auto other = store->append(at("file"));
    other->write("theirs, ");
    other->commit();
  } else {
    EXPECT_FAILS(busy, url("file"), store->append(at("file")));
  }
  writer->write("mine");
  writer->commit();
  EXPECT_EQ(read("file"), GetParam().holds_no_lease ? "theirs, mine" : "mine");
}

TEST_P(StoreContract, AbortingAnAppendKeepsWhatWasSyncedAndFreesTheFile) {
  auto writer = store->append(at("file"));
  writer->write("synced");
  writer->sync();
  writer->write(", perhaps");
  writer.reset();
  store->append(at("file"))->commit();
  EXPECT_THAT(read("file"), testing::StartsWith("synced"));
  EXPECT_THAT("synced, perhaps", testing::StartsWith(read("file")));
}

TEST_P(StoreContract, AbortingACreateRemovesTheFileEvenWhenCancelled) {
  store->create(at("dropped"), {})->write(noise(block + 1));
  auto writer = store->create(at("cancelled"), {});
  writer->write("data");
  {
    const CancelScope cancelled(stopped_token());
    EXPECT_FAILS(cancelled, "", writer->commit());
    writer.reset();
  }
  EXPECT_THAT(names(), IsEmpty());
}

TEST_P(StoreContract, AFileRemovedWhileOpenDoesNotCommit) {
  auto writer = store->create(at("file"), {});
  writer->write("lost");
  flush_if_possible(*writer);
  const bool is_there = !store->capabilities().creates_whole;
  if (is_there) remove("file");
  put("file", "another's");
  EXPECT_TRUE(fails_with(is_there ? ErrorCode::changed : ErrorCode::already_exists, url("file"),
                         [&] { writer->commit(); }));
  writer.reset();
  EXPECT_EQ(read("file"), "another's");
}

TEST_P(StoreContract, AReadStopsWhenCancelled) {
  put("file", noise(2 * block));
  const auto reader = store->open(at("file"));
  const std::stop_source source;
  const CancelScope scope(source.get_token());
  EXPECT_FAILS(cancelled, "",
               reader->stream(0, 2 * block, [&](std::string_view) { source.request_stop(); }));
}

TEST_P(StoreContract, WriteAtWorksFromManyThreadsOrIsRefused) {
  const auto writer = store->create(at("file"), {});
  ASSERT_EQ(writer->can_write_at(), GetParam().can_write_at);
  if (!writer->can_write_at()) {
    EXPECT_FAILS(unsupported, "", writer->write_at(0, "data"));
    return;
  }
  const std::string content = noise(20 * packet);
  WorkerPool pool(4);
  std::vector<Future<void>> writes;
  for (std::size_t end = content.size(); end > 0; end -= packet) {
    writes.push_back(pool.submit(
        [&, start = end - packet] { writer->write_at(start, content.substr(start, packet)); }));
  }
  for (Future<void>& write : writes) write.get();
  writer->commit();
  EXPECT_TRUE(read("file") == content);
}

TEST_P(StoreContract, ManyThreadsWriteIntoOneNewDirectory) {
  WorkerPool pool(8);
  std::vector<Future<void>> writes(32);
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writes[i] = pool.submit([this, i] { put(fmt::format("a/b/{}", i), std::to_string(i)); });
  }
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writes[i].get();
    EXPECT_EQ(read(fmt::format("a/b/{}", i)), std::to_string(i));
  }
}

TEST_P(StoreContract, AChildOfForkUsesTheStoreAndSparesItsParentsWriter) {
  put("before", "parent");
  auto writer = store->create(at("open"), {});
  writer->write("first");
  flush_if_possible(*writer);
  EXPECT_TRUE(holds_in_child([&] {
    writer.reset();
    put("child", read("before"));
    return true;
  }));
  writer->write(" second");
  writer->commit();
  EXPECT_EQ(read("open"), "first second");
  EXPECT_EQ(read("child"), "parent");
  EXPECT_THAT(names(), ElementsAre("before", "child", "open"));
}

}  // namespace
}  // namespace howdah
