// What only a race or a fault shows. The rest is in e2e/test_delete.py.
#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "base/path.h"
#include "ops/delete/deleter.h"
#include "support/errors.h"
#include "support/trash_store.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class DeleteTest : public testing::Test {
 protected:
  void write_old(const std::string& name) {
    std::filesystem::last_write_time(dir.write(name, name),
                                     std::filesystem::file_time_type::clock::now() - 48h);
  }

  /// Deletes in "data", and adds each result to `lines` as "name status".
  void run(const DeleteOptions& options, std::shared_ptr<FileBudget> budget = nullptr) {
    const auto removal = std::make_shared<Removal>(*store, Trash(*store), options, budget);
    Deleter::run({.location = {store, dir.path("data")}, .removal = removal},
                 [&](const DeleteResult& result) {
                   lines.push_back(fmt::format("{} {}", base_name(result.entry.path),
                                               status_name(result.status)));
                 });
  }

  void arrives_before_first_change(const std::string& name) {
    store->before_change = [this, name, first = true](const std::string&) mutable {
      if (std::exchange(first, false)) dir.write(name, "late");
    };
  }

  TempDir dir;
  std::shared_ptr<TrashStore> store = std::make_shared<TrashStore>(dir);
  std::vector<std::string> lines;
};

TEST_F(DeleteTest, ADirectoryThatGainsAFileComesBackFromTheTrash) {
  write_old("data/d/e/old");
  arrives_before_first_change("data/d/e/late");
  run({.globs = {"*"}, .older_than = 24h, .recursive = true});
  EXPECT_THAT(lines, ElementsAre("d skipped"));
  EXPECT_TRUE(dir.exists("data/d/e/old") && dir.exists("data/d/e/late"));
}

TEST_F(DeleteTest, SoDoesOneThatGainsSomethingExcluded) {
  write_old("data/d/e/old");
  arrives_before_first_change("data/d/e/keep");
  run({.globs = {"*", "!d/e/keep"}, .recursive = true});
  EXPECT_THAT(lines, ElementsAre("d skipped"));
  EXPECT_TRUE(dir.exists("data/d/e/keep"));
}

TEST_F(DeleteTest, AFileThatArrivesDuringAPermanentDeleteStays) {
  write_old("data/d/e/old");
  arrives_before_first_change("data/d/e/late");
  run({.globs = {"*"}, .older_than = 24h, .recursive = true, .permanent = true});
  EXPECT_THAT(lines, ElementsAre("d failed"));
  EXPECT_EQ(dir.read("data/d/e/late"), "late");
}

TEST_F(DeleteTest, ADirectoryThatGainsAFileAfterTheSurveyStaysWhole) {
  write_old("data/a/old");
  write_old("data/b/old");
  arrives_before_first_change("data/b/young");
  run({.globs = {"*"}, .older_than = 24h, .recursive = true, .permanent = true});
  EXPECT_THAT(lines, ElementsAre("a deleted", "b skipped"));
  EXPECT_TRUE(dir.exists("data/b/old"));
}

TEST_F(DeleteTest, FilesThatAppearAfterTheCountDoNotPassTheLimit) {
  for (const char* name : {"data/a", "data/b"}) write_old(name);
  run({.globs = {"*"}}, std::make_shared<FileBudget>(1));
  EXPECT_THAT(lines, ElementsAre("a trashed", "b failed"));
  EXPECT_TRUE(dir.exists("data/b"));
}

TEST_F(DeleteTest, ALostServerEndsTheRun) {
  for (const char* name : {"data/a", "data/b"}) write_old(name);
  store->before_change = [](const std::string&) { fail(ErrorCode::connection, "refused"); };
  EXPECT_FAILS(connection, "refused", run({.globs = {"*"}}));
  EXPECT_THAT(lines, ElementsAre("a failed"));
}

/// Removes nothing, and answers only once the third call has cancelled the run.
class SlowStore : public TrashStore {
 public:
  using TrashStore::TrashStore;

  [[nodiscard]] Capabilities capabilities() const override { return {.metadata_concurrency = 32}; }
  Future<void> remove(const std::string& /*path*/, bool /*recursive*/) override {
    auto future = calls_.emplace_back().future();
    if (calls_.size() < 3) return future;
    stop.request_stop();
    server_ = std::jthread([this] {
      std::this_thread::sleep_for(20ms);
      calls_[2].set({});
      calls_[1].set(std::unexpected(Error(ErrorCode::outcome_unknown, "reply lost")));
      calls_[0].set({});
    });
    return future;
  }

  std::stop_source stop;

 private:
  std::vector<Promise<void>> calls_;
  std::jthread server_;
};

TEST_F(DeleteTest, CallsInFlightAreReportedAfterCancellation) {
  for (const char* name : {"data/a", "data/b", "data/c", "data/d"}) write_old(name);
  const auto slow = std::make_shared<SlowStore>(dir);
  store = slow;
  const CancelScope scope(slow->stop.get_token());
  EXPECT_FAILS(cancelled, "", run({.globs = {"*"}, .permanent = true}));
  EXPECT_THAT(lines, ElementsAre("a deleted", "b outcome-unknown", "c deleted"));
}

TEST_F(DeleteTest, TheLibraryThrowsTheFirstFailureAfterTheRest) {
  dir.write("a", "");
  EXPECT_FAILS(not_found, "missing",
               delete_paths(Client(), {.paths = {dir.url("missing"), dir.url("a")}}));
  EXPECT_FALSE(dir.exists("a"));
  dir.write("trash/a", "back");
  restore(Client(), dir.url("trash/a"), dir.url("new/a"));
  EXPECT_EQ(dir.read("new/a"), "back");
}

}  // namespace
}  // namespace howdah
