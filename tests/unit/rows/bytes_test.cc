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

std::string gzip(const std::vector<std::string>& frames) {
  Buffer file;
  for (const std::string& frame : frames) gzip_codec().compress(frame, file);
  file.append(gzip_codec().ending);
  return std::string(file.view());
}

std::string gunzip(const std::string& file, std::size_t step = 4096) {
  return drain(*open_text(source_of(file, step), "f.gz", ""), step);
}

TEST(Gzip, FramesJoinWhateverTheSizeOfReads) {
  const std::vector<std::string> frames{"first", "", noise(300'000), std::string(200'000, 'x'),
                                        "z"};
  const std::string file = gzip(frames);
  for (const std::size_t step : {7, 4096, 1 << 20}) {
    EXPECT_EQ(gunzip(file, step), frames[0] + frames[2] + frames[3] + frames[4]);
  }
  EXPECT_EQ(gunzip(gzip({})), "");
}

TEST(Gzip, ACutAtAnyByteIsAnErrorAlsoBetweenFrames) {
  const std::string file = gzip({"a,b\n", std::string(999, 'c') + noise(99), "d,e\n"});
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_FAILS(corrupt, "f.gz: the gzip data is cut short", gunzip(file.substr(0, size))) << size;
  }
}

TEST(Gzip, AFlippedBitNeverChangesTheContentUnnoticed) {
  const std::string content = "1,one\n2,two\n3,three\n1,one\n2,two\n";
  const std::string file = gzip({content, content});
  for (std::size_t bit = 0; bit < file.size() * 8; ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    const Result<std::string> read = attempt([&] { return gunzip(damaged); });
    EXPECT_TRUE(read ? *read == content + content : read.error().code() == ErrorCode::corrupt)
        << bit;
  }
  EXPECT_FAILS(corrupt, "other bytes follow", gunzip(file + "more"));
}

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
  for (const std::string& path : paths) files.push_back({.path = path});
  const ReadOptions options;
  Prefetcher prefetcher(store, files, options);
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
