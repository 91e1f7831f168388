#include <gtest/gtest.h>

#include <latch>

#include "rows/bytes/encoding.h"
#include "rows/bytes/file_kind.h"
#include "rows/stored/prefetcher.h"
#include "store/local/local_store.h"
#include "support/errors.h"
#include "support/forwarding_store.h"
#include "support/store_helpers.h"
#include "support/temp_dir.h"
#include "unit/rows/tables.h"

namespace howdah::rows {
namespace {

TEST(Encoding, ACharacterMaySpanReads) {
  std::string utf8 = "x";
  for (int i = 0; i < 50'000; ++i) utf8 += "日本";
  Buffer encoded;
  ASSERT_EQ(Recoder("UTF-8", "SHIFT_JIS", "out").convert(utf8, encoded), utf8.size());
  const std::string text(encoded.view());
  EXPECT_EQ(drain(*open_text(source_of(text, 999), "in", "SHIFT_JIS")), utf8);
  EXPECT_FAILS(bad_input, "in, line 2: this is not SHIFT_JIS",
               drain(*open_text(source_of("a\n" + text.substr(0, 4)), "in", "SHIFT_JIS")));
}

std::vector<std::string> read_all(Store& store, const std::vector<std::string>& paths) {
  std::vector<StoredFile> files;
  std::vector<Piece> pieces;
  for (const std::string& path : paths) {
    pieces.push_back({.file = files.size()});
    files.push_back({.path = path});
  }
  const ReadOptions options;
  Prefetcher prefetcher(store, files, pieces, options);
  std::vector<std::string> contents;
  while (contents.size() < files.size())
    contents.push_back(drain(*prefetcher.next().text, 300'000));
  return contents;
}

TEST(Prefetcher, GivesFilesOfEverySizeInOrder) {
  const TempDir dir;
  std::vector<std::string> paths;
  std::vector<std::string> contents;
  const std::string bytes = noise(1 << 20);
  for (const std::size_t size : {0, 1, 256 << 10, (256 << 10) + 1, 4 << 20, 0, (37 << 20) + 1, 5}) {
    std::string& content = contents.emplace_back();
    while (content.size() < size) content += bytes.substr(content.size() / 1000);
    content.resize(size);
    paths.push_back(dir.write(std::to_string(paths.size()), content));
  }
  EXPECT_TRUE(read_all(*make_local_store(), paths) == contents);
  EXPECT_FAILS(changed, "gone", read_all(*make_local_store(), {paths[1], dir.path("gone")}));
}

TEST(Prefetcher, OpensSmallFilesAtOnce) {
  /// No file opens until four are being opened.
  struct Gate : ForwardingStore {
    using ForwardingStore::ForwardingStore;
    [[nodiscard]] Capabilities capabilities() const override { return {.transfer_concurrency = 4}; }
    std::unique_ptr<Reader> open(const std::string& path) override {
      all_here.arrive_and_wait();
      return ForwardingStore::open(path);
    }
    std::latch all_here{4};
  };
  const TempDir dir;
  Gate store(make_local_store());
  EXPECT_EQ(read_all(store, std::vector(4, dir.write("a", "x"))), std::vector(4, std::string("x")));
}

}  // namespace
}  // namespace howdah::rows
