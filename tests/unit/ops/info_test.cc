// What the command line cannot show: the API, trees too big or deep to make, and faults.
#include "ops/info/info.h"

#include "base/path.h"
#include "base/text.h"
#include "store/local/local_store.h"
#include "store/spool.h"
#include "support/errors.h"
#include "support/forwarding_store.h"
#include "support/scoped_variable.h"
#include "support/store_helpers.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

/// A store whose directories hold what `listing` says, and nothing on any disk.
class MadeUpStore : public ForwardingStore {
 public:
  explicit MadeUpStore(std::function<Page(const std::string&)> listing)
      : ForwardingStore(make_local_store()), listing_(std::move(listing)) {}

  Future<Entry> stat(const std::string& path) override {
    return Future<Entry>(Entry{.path = url(path), .type = EntryType::directory});
  }
  Future<Page> list(const std::string& path) override {
    return Future<Page>(attempt([&] { return listing_(path); }));
  }

 private:
  std::function<Page(const std::string&)> listing_;
};

Entry directory(std::string name) {
  return {.name = std::move(name), .type = EntryType::directory};
}

std::string printed(const std::function<Page(const std::string&)>& listing, InfoFormat format,
                    const InfoOptions& options = {}) {
  std::string text;
  Output out([&](std::string_view piece) { text += piece; });
  const Message no_headers;
  summarize({.store = std::make_shared<MadeUpStore>(listing), .path = "/"}, options,
            *make_info_printer(options, format, out, no_headers));
  out.flush();
  return text;
}

TEST(Info, TheApiGivesTotalsEventsAndText) {
  const TempDir dir;
  dir.write("sub/a", "12");
  dir.write(".b", "345");
  struct Events : InfoVisitor {
    void enter(const Entry& directory) override { text += "(" + directory.relative; }
    void leave(const InfoItem& directory) override {
      text += fmt::format(" {})", directory.totals.value_or(TreeTotals()).size);
    }
    void leaf(const InfoItem& item) override { text += " " + item.entry.name; }
    std::string text;
  } events;
  const Client client;
  EXPECT_EQ(info(client, {.path = dir.url()}).totals.files, 2);
  info(client, {.path = dir.url()}, events);
  EXPECT_EQ(events.text, "((sub a 2) 5)");
  std::string json;
  print_info(client, {.path = dir.url()}, InfoFormat::jsonl,
             [&](std::string_view piece) { json += piece; });
  EXPECT_EQ(Message(json).header("directories"), "2");
  EXPECT_FAILS(not_found, dir.url("gone"), info(client, {.path = dir.url("gone")}));
}

TEST(Info, AVanishedDirectoryIsAbsentAndAHalfReadOneKeepsItsHalf) {
  const auto listing = [](const std::string& path) -> Page {
    if (path == "/") return {.entries = {directory("gone"), directory("half")}};
    if (path == "/gone") fail(ErrorCode::not_found, "gone");
    return {.entries = {{.name = "file", .size = 7}},
            .next = [] { return failed_call<Page>(ErrorCode::io); }};
  };
  const Message tree(printed(listing, InfoFormat::jsonl));
  EXPECT_EQ(tree.header("size"), "7");
  EXPECT_EQ(tree.header("directories"), "2");
  EXPECT_EQ(tree.header("unreadable"), R"(["file:///half"])");
  EXPECT_THAT(printed(listing, InfoFormat::ncdu), testing::HasSubstr(R"("read_error":true)"));
  EXPECT_THAT(printed(listing, InfoFormat::table), testing::HasSubstr("1 unreadable"));
}

TEST(Info, EveryFormatCopesWithAnyDepth) {
  constexpr std::size_t depth = 3000;
  const auto listing = [](const std::string& path) -> Page {
    if (path.size() < 2 * depth) return {.entries = {directory("d")}};
    return {.entries = {{.name = "bottom", .size = 1}}};
  };
  for (const InfoFormat format :
       {InfoFormat::jsonl, InfoFormat::nifi_content, InfoFormat::nifi_attributes, InfoFormat::ncdu,
        InfoFormat::table}) {
    EXPECT_TRUE(printed(listing, format, {.depth = depth + 1}).contains("bottom"));
  }
}

TEST(Info, ADirectoryTooBigForMemoryIsPrintedWhole) {
  const auto listing = [](const std::string& path) {
    Page page;
    for (int i = 0; i < 10'000; ++i) page.entries.push_back({.name = fmt::format("{:250}", i)});
    if (path == "/") page.entries.insert(page.entries.begin() + 9000, directory("sub"));
    return page;
  };
  const std::string tree = printed(listing, InfoFormat::nifi_content);
  const std::string parents =
      printed(listing, InfoFormat::nifi_content, {.group = InfoGroup::parent});
  const auto lines = split(parents, '\n');
  ASSERT_EQ(lines.size(), 3);
  // The tree is the root's line with the full line of `sub` in the place of its summary.
  std::string expected(lines[1]);
  const std::size_t start = expected.find(R"({"objectName":"sub")");
  expected.replace(start, expected.find('}', start) + 1 - start, lines[0]);
  EXPECT_TRUE(tree == expected + "\n");
  EXPECT_EQ(Message(tree).header("countFiles"), "20000");
}

TEST(Spool, ReadsAndTruncatesAcrossItsFile) {
  const std::string text = noise(std::size_t{10} << 20U);
  Spool spool;
  for (const std::size_t kept : {0UZ, 9'000'000UZ, 1'000'001UZ}) {
    spool.truncate(kept);
    while (spool.size() < text.size()) spool.append(text.substr(spool.size(), 99'999));
    std::string read;
    spool.read(5, text.size() - 5, [&](std::string_view piece) { read += piece; });
    EXPECT_TRUE(read == text.substr(5, text.size() - 10)) << kept;
  }
  const TempDir dir;
  const ScopedVariable missing("TMPDIR", dir.path("gone"));
  EXPECT_FAILS(io, "TMPDIR", Spool().append(text));
}

}  // namespace
}  // namespace howdah
