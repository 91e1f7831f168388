#include <fcntl.h>
#include <gtest/gtest.h>

#include <atomic>

#include "base/descriptor.h"
#include "ops/write/session.h"
#include "store/local/local_store.h"
#include "support/errors.h"
#include "support/forwarding_store.h"
#include "support/store_helpers.h"
#include "support/temp_dir.h"

namespace howdah::writing {
namespace {

using testing::ElementsAre;

/// Calls a hook before each call of its writers and readers, whose parts are small.
class HookedStore final : public ForwardingStore {
 public:
  HookedStore() : ForwardingStore(make_local_store()) {}

  std::function<void(std::string_view call, std::string_view path)> hook = [](auto, auto) {};

  std::unique_ptr<Writer> append(const std::string& path) override {
    hook("append", path);
    return std::make_unique<HookedWriter>(ForwardingStore::append(path), *this, path);
  }
  std::unique_ptr<Reader> open(const std::string& path) override {
    return std::make_unique<HookedReader>(ForwardingStore::open(path), *this, path);
  }

 private:
  class HookedWriter final : public ForwardingWriter {
   public:
    HookedWriter(std::unique_ptr<Writer> inner, HookedStore& store, std::string path)
        : ForwardingWriter(std::move(inner)), store_(&store), path_(std::move(path)) {}
    void sync() override {
      store_->hook("sync", path_);
      ForwardingWriter::sync();
    }
    void commit() override {
      store_->hook("commit", path_);
      ForwardingWriter::commit();
    }

   private:
    HookedStore* store_;
    std::string path_;
  };

  class HookedReader final : public Reader {
   public:
    HookedReader(std::unique_ptr<Reader> inner, HookedStore& store, std::string path)
        : inner_(std::move(inner)), store_(&store), path_(std::move(path)) {}
    [[nodiscard]] std::uint64_t size() const override { return inner_->size(); }
    [[nodiscard]] std::uint64_t part_size() const override { return 300'000; }
    void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
      store_->hook(offset == 0 ? "stream" : "stream later part", path_);
      inner_->stream(offset, length, sink);
    }

   private:
    std::unique_ptr<Reader> inner_;
    HookedStore* store_;
    std::string path_;
  };
};

class WriteTest : public testing::Test {
 protected:
  Session& start(bool stop_on_error = false) {
    const Resolver resolve = [this](std::string_view path, Intent) { return at(path); };
    return session.emplace(resolve, options, SessionOptions{.stop_on_error = stop_on_error},
                           [this](const Outcome& outcome) {
                             outcomes.emplace_back(outcome.error != nullptr
                                                       ? code_name(outcome.error->code())
                                                       : outcome.target->text);
                           });
  }

  void add(std::string_view name, std::string_view body) {
    session->add(Message(fmt::format(R"({{"name":"{}"}})", name)), body, options, {});
  }

  void fail_at(const std::string& wanted_call, const std::string& name) {
    store->hook = [=](std::string_view call, std::string_view path) {
      if (call == wanted_call && path.ends_with(name)) fail(ErrorCode::io, "injected");
    };
  }

  [[nodiscard]] Location at(std::string_view name) const {
    return {.store = store, .path = dir.path(name)};
  }

  void copy(std::string_view from, std::string_view to) const {
    Copier().copy(SourceFile(at(from)), at(to), {.replace = true}, "end");
  }

  TempDir dir;
  std::shared_ptr<HookedStore> store = std::make_shared<HookedStore>();
  WriteOptions options{.path = "${name}"};
  /// Each message's target, or its error's code.
  std::vector<std::string> outcomes;
  std::optional<Session> session;
};

TEST_F(WriteTest, MessagesShareASyncAndAreReportedOnlyAfterIt) {
  std::atomic<int> syncs = 0;
  std::atomic<int> opens = 0;
  store->hook = [&](std::string_view call, std::string_view) {
    opens += call == "append" ? 1 : 0;
    if (call != "sync") return;
    EXPECT_EQ(outcomes.size(), 1000 * syncs++);
  };
  start();
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 1000; ++i) add("a", std::string(500, 'x'));
    session->flush();
  }
  EXPECT_EQ(outcomes.size(), 2000);
  EXPECT_EQ(syncs, 2);
  EXPECT_EQ(opens, 1);
}

TEST_F(WriteTest, AFailedSyncLeavesOnlyItsOwnMessagesUnknown) {
  fail_at("sync", "/b");
  start();
  for (const char* name : {"a", "b", "a", "b"}) add(name, "1");
  session->flush();
  add("b", "2");
  session->close();
  EXPECT_THAT(outcomes, ElementsAre("a", "outcome-unknown", "a", "outcome-unknown", "b"));
  EXPECT_EQ(dir.read("a"), "11");
}

TEST_F(WriteTest, AFileThatCannotBeOpenedIsAPlainFailure) {
  fail_at("append", "/b");
  start();
  for (const char* name : {"b", "a"}) add(name, "1");
  session->close();
  EXPECT_THAT(outcomes, ElementsAre("io", "a"));
}

TEST_F(WriteTest, NothingFollowsAFailureInItsFileWhenTheRunStops) {
  dir.write("a", "old");
  start(true);
  options.mode = WriteMode::create;
  add("a", "1");
  options.mode = WriteMode::append;
  add("a", "2");
  session->close();
  EXPECT_TRUE(session->stopped());
  EXPECT_THAT(outcomes, ElementsAre("already-exists"));
  EXPECT_EQ(dir.read("a"), "old");
}

TEST_F(WriteTest, AFailureToCloseIsNotLost) {
  fail_at("commit", "/a");
  start();
  add("a", "1");
  session->flush();
  EXPECT_FAILS(io, "injected", session->close());
  EXPECT_THAT(outcomes, ElementsAre("a"));
}

TEST_F(WriteTest, CancellationFinishesOpenFilesAndStartsNoOther) {
  std::stop_source stop;
  const CancelScope scope(stop.get_token());
  start();
  add("a", "1");
  session->flush();
  add("b", "2");
  add("a", "3");
  stop.request_stop();
  EXPECT_FAILS(cancelled, "", session->close());
  EXPECT_THAT(outcomes, ElementsAre("a", "a"));
  EXPECT_EQ(dir.read("a"), "13");
  EXPECT_FALSE(dir.exists("b"));
}

TEST_F(WriteTest, ALargeFileIsCopiedInParts) {
  const std::string content = noise(3'000'001);
  dir.write("from", content);
  std::atomic<int> later_parts = 0;
  store->hook = [&](std::string_view call, std::string_view) {
    later_parts += call == "stream later part" ? 1 : 0;
  };
  copy("from", "to");
  EXPECT_TRUE(dir.read("to") == content + "end");
  EXPECT_EQ(later_parts, 10);
}

TEST_F(WriteTest, APartThatFailsLeavesTheTargetAsItWas) {
  dir.write("from", noise(3'000'000));
  dir.write("to", "old");
  fail_at("stream later part", "/from");
  EXPECT_FAILS(io, "injected", copy("from", "to"));
  EXPECT_EQ(dir.read("to"), "old");
  EXPECT_THAT(names_in(*store, dir.path()), ElementsAre("from", "to"));
}

TEST_F(WriteTest, ASourceThatChangesIsNotCopied) {
  const std::vector<std::function<void()>> changes{
      [&] { dir.write("from", "longer"); },
      [&] { std::rename(dir.write("other", "new").c_str(), dir.path("from").c_str()); },
      [&] { std::remove(dir.path("from").c_str()); }};
  for (const auto& change : changes) {
    dir.write("from", "old");
    store->hook = [&](std::string_view, std::string_view) { change(); };
    EXPECT_FAILS(changed, "/from", copy("from", "to"));
    EXPECT_FALSE(dir.exists("to"));
  }
}

TEST(WriteStream, AppendsAllThatADescriptorGives) {
  const TempDir dir;
  const std::string body = noise(300'000);
  const Descriptor input(::open(dir.write("from", body).c_str(), O_RDONLY | O_CLOEXEC));
  dir.write("to", "old");
  EXPECT_EQ(write_stream(Client(), {.path = dir.url("to")}, input.get()).bytes, body.size());
  EXPECT_TRUE(dir.read("to") == "old" + body);
}

TEST(MessageWriter, GivesEachMessageItsResult) {
  const TempDir dir;
  std::vector<WriteStatus> statuses;
  MessageWriter writer(Client(), {.path = dir.url("${body}"), .separator = "\n"},
                       [&](const WriteResult& result) { statuses.push_back(result.status); });
  writer.add({{"body", "a"}}, "1");
  writer.add({}, "2");
  writer.add({{"body", "a"}}, "3");
  writer.close();
  EXPECT_THAT(statuses,
              ElementsAre(WriteStatus::written, WriteStatus::failed, WriteStatus::written));
  EXPECT_EQ(dir.read("a"), "1\n3\n");
}

}  // namespace
}  // namespace howdah::writing
