// The commit, with something going wrong at each call that it makes.

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "base/path.h"
#include "ops/load/part_writer.h"
#include "ops/table/select_files.h"
#include "ops/table/staged_load.h"
#include "store/local/local_store.h"
#include "support/errors.h"
#include "support/forwarding_store.h"
#include "support/store_helpers.h"
#include "support/temp_dir.h"
#include "unit/rows/tables.h"

namespace howdah::table {
namespace {

using Contents = std::multiset<std::string>;
using Tree = std::map<std::string, std::string>;
using Hook = std::function<void(int call)>;

/// Calls `before` and `after` around each call, with its number. Either may throw.
class HookedStore : public ForwardingStore {
 public:
  explicit HookedStore(std::string trash = {})
      : ForwardingStore(make_local_store()), trash_(std::move(trash)) {}

  Hook before = [](int) {};
  Hook after = [](int) {};
  std::atomic<int> calls = 0;

  Future<Entry> stat(const std::string& path) override {
    return later([&] { return ForwardingStore::stat(path).get(); });
  }
  Future<Page> list(const std::string& path) override {
    return later([&] { return ForwardingStore::list(path).get(); });
  }
  Future<void> make_directories(const std::string& path, std::uint16_t mode) override {
    return later([&] { ForwardingStore::make_directories(path, mode).get(); });
  }
  Future<void> remove(const std::string& path, bool recursive) override {
    return later([&] { ForwardingStore::remove(path, recursive).get(); });
  }
  Future<void> rename(const std::string& from, const std::string& to, RenameOptions how) override {
    return later([&] { ForwardingStore::rename(from, to, how).get(); });
  }
  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return later([&] { return ForwardingStore::create(path, options); }).get();
  }
  std::optional<std::string> trash_root(const std::string& /*path*/) override {
    return trash_.empty() ? std::nullopt : std::optional(trash_);
  }

 private:
  template <class Call>
  Future<std::invoke_result_t<Call>> later(Call call) {
    return Future<std::invoke_result_t<Call>>(attempt([&] {
      const int number = calls++;
      before(number);
      auto result = attempt(call);
      after(number);
      return unwrap(std::move(result));
    }));
  }

  std::string trash_;
};

struct Scenario {
  std::string name;
  LoadMode mode;
  /// Below "t"; the directory is missing if there is none.
  Tree files;
  Contents before;
  Contents after;
  /// The subdirectories of the load's two parts. With any, it also leaves a mark.
  std::vector<std::string> below;
};

void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

const Tree old_files{{"_SUCCESS", ""}, {"a", "old1"}, {"sub/b", "old2"}};
const Tree old_partitions{{"_SUCCESS", ""}, {"y=1/m=1/a", "old1"}, {"y=2/m=1/b", "old2"}};

class Commit : public testing::TestWithParam<Scenario> {
 protected:
  void reset() {
    dir_.emplace();
    for (const auto& [name, content] : GetParam().files) {
      name.empty() ? dir_->make_directory("t") : dir_->write("t/" + name, content);
    }
  }

  [[nodiscard]] std::shared_ptr<HookedStore> store() const {
    return std::make_shared<HookedStore>(dir_->path("trash"));
  }

  Result<Committed> load(const std::shared_ptr<Store>& store, LoadMode mode,
                         const Contents& parts = {"new1", "new2"}) const {
    return attempt([&] {
      StagedLoad staged({store, dir_->path("t")}, mode, Duration(0));
      const std::vector<std::string>& below = GetParam().below;
      for (const std::string& content : parts) {
        const bool is_nested = content.starts_with("new") && !below.empty();
        if (is_nested) staged.set_mark("mark");
        const auto part = staged.add_part(".csv", is_nested ? below[content.back() - '1'] : "");
        part->write(content);
        part->commit();
      }
      return staged.commit(true);
    });
  }

  /// The files that `extract` would select.
  [[nodiscard]] std::vector<std::string> selected(const std::shared_ptr<Store>& store) const {
    if (!dir_->exists("t")) return {};
    std::vector<std::string> paths;
    for (TableFile& file :
         select_files({store, dir_->path("t")}, {.hidden = true, .recursive = true})) {
      paths.push_back(std::move(file.path));
    }
    return paths;
  }

  [[nodiscard]] Contents seen() const {
    Contents contents;
    for (const std::string& path : selected(local_)) contents.insert(read_file(*local_, path));
    return contents;
  }

  /// Every file below `top`, or only those that a reader other than howdah would find.
  [[nodiscard]] Tree tree(const std::string& top, bool with_hidden) const {
    Tree files;
    if (!dir_->exists(top)) return files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(dir_->path(top))) {
      const std::string name = entry.path().lexically_relative(dir_->path(top));
      if (entry.is_regular_file() &&
          (with_hidden || !(name.starts_with('.') || name.starts_with(mark_prefix)))) {
        files[name] = dir_->read(join_path(top, name));
      }
    }
    return files;
  }

  /// What must hold at every moment.
  void expect_all_or_none() const {
    const Contents contents = seen();
    ASSERT_THAT(contents, testing::AnyOf(GetParam().before, GetParam().after));
    Tree visible = tree("t", false);
    if (visible.erase("_SUCCESS") == 0) return;
    Contents theirs;
    for (const auto& [name, content] : visible) theirs.insert(content);
    ASSERT_EQ(theirs, contents) << "_SUCCESS is there, so other readers must see the same";
  }

  /// The next load works, and what was there is still there or else in the trash.
  void expect_recovery() const {
    Contents expected = seen();
    expected.insert("next");
    const Result<Committed> next = load(store(), LoadMode::append, {"next"});
    ASSERT_TRUE(next) << next.error().message();
    ASSERT_EQ(seen(), expected);
    ASSERT_EQ(tree("t", false).size(), expected.size() + 1);
    ASSERT_FALSE(dir_->exists("t/.howdah-commit"));
    const bool has_mark =
        StagedLoad({local_, dir_->path("t")}, LoadMode::append).mark().has_value();
    ASSERT_EQ(has_mark, !GetParam().below.empty() && expected.contains("new1"));
    for (const auto& [name, content] : tree("trash", true)) expected.insert(content);
    ASSERT_THAT(expected, testing::IsSupersetOf(GetParam().before));
  }

  /// Runs `trial` afresh for each call that a load makes.
  void at_every_call(const std::function<void(int)>& trial) {
    reset();
    const auto counter = store();
    ASSERT_TRUE(load(counter, GetParam().mode));
    ASSERT_EQ(seen(), GetParam().after);
    ASSERT_EQ(tree("t", true).size(), tree("t", false).size() + (GetParam().below.empty() ? 0 : 1));
    for (int call = 0; call < counter->calls && !HasFailure(); ++call) {
      SCOPED_TRACE(call);
      reset();
      trial(call);
    }
  }

  /// Fails one call, before or after it acts.
  void fail_once(int at, ErrorCode code, Hook HookedStore::* when) {
    const Tree original = tree("t", true);
    const auto faulty = store();
    (*faulty).*when = [=](int call) {
      if (call == at) fail(code, "injected");
    };
    const Result<Committed> result = load(faulty, GetParam().mode);
    ASSERT_EQ(seen(), result ? GetParam().after : GetParam().before);
    if (!result) {
      ASSERT_EQ(tree("t", true), original) << result.error().message();
    }
    expect_recovery();
  }

  /// Nothing works from call `at` on.
  Result<Committed> die_at(int at, LoadMode mode, const Contents& parts = {"new1", "new2"}) const {
    const auto dying = store();
    dying->before = [=](int call) {
      if (call >= at) fail(ErrorCode::connection, "dead");
    };
    return load(dying, mode, parts);
  }

  std::shared_ptr<Store> local_ = make_local_store();
  std::optional<TempDir> dir_;
};

INSTANTIATE_TEST_SUITE_P(
    Load, Commit,
    testing::Values(
        Scenario{"missing", LoadMode::create, {}, {}, {"new1", "new2"}},
        Scenario{"empty", LoadMode::create, {{"", ""}}, {}, {"new1", "new2"}},
        Scenario{"append",
                 LoadMode::append,
                 old_files,
                 {"old1", "old2"},
                 {"old1", "old2", "new1", "new2"}},
        Scenario{"overwrite", LoadMode::overwrite, old_files, {"old1", "old2"}, {"new1", "new2"}},
        Scenario{"partitions_missing", LoadMode::create, {}, {}, {"new1", "new2"}, {"y=1", "y=2"}},
        Scenario{"partitions_append",
                 LoadMode::append,
                 old_partitions,
                 {"old1", "old2"},
                 {"old1", "old2", "new1", "new2"},
                 {"y=1/m=1", "y=2/m=2"}},
        Scenario{"partitions_overwrite",
                 LoadMode::overwrite,
                 old_partitions,
                 {"old1", "old2"},
                 {"new1", "new2"},
                 {"y=1/m=1", "y=3/m=1"}}),
    testing::PrintToStringParamName());

TEST_P(Commit, AFailedCallLeavesTheDirectoryAsItWas) {
  at_every_call([&](int at) { fail_once(at, ErrorCode::no_space, &HookedStore::before); });
}

TEST_P(Commit, ALostReplyIsSettled) {
  at_every_call([&](int at) { fail_once(at, ErrorCode::outcome_unknown, &HookedStore::after); });
}

TEST_P(Commit, ALostRequestIsSettled) {
  at_every_call([&](int at) { fail_once(at, ErrorCode::outcome_unknown, &HookedStore::before); });
}

TEST_P(Commit, CancellationIsAllOrNothing) {
  at_every_call([&](int at) {
    const Tree original = tree("t", true);
    std::stop_source stop;
    const auto hooked = store();
    hooked->after = [&](int call) {
      if (call == at) stop.request_stop();
    };
    const Result<Committed> result = [&] {
      const CancelScope scope(stop.get_token());
      return load(hooked, GetParam().mode);
    }();
    ASSERT_EQ(seen(), result ? GetParam().after : GetParam().before);
    ASSERT_TRUE(result || tree("t", true) == original);
  });
}

TEST_P(Commit, AKilledLoadIsAllOrNothingAndBlocksNoOther) {
  at_every_call([&](int at) {
    const Result<Committed> result = die_at(at, GetParam().mode);
    ASSERT_EQ(seen(), result ? GetParam().after : GetParam().before);
    expect_all_or_none();
    expect_recovery();
  });
}

TEST_P(Commit, APartitionMayBeLoadedAfterItsTablesLoadWasKilled) {
  at_every_call([&](int at) {
    std::ignore = die_at(at, GetParam().mode);
    Contents expected = seen();
    StagedLoad staged({local_, dir_->path("t/y=1/m=1")}, LoadMode::append, Duration(0));
    const auto part = staged.add_part(".csv");
    part->write("later");
    part->commit();
    staged.commit(true);
    expected.insert("later");
    ASSERT_EQ(seen(), expected);
    unwrap(load(store(), LoadMode::append, {"next"}));
    expected.insert("next");
    ASSERT_EQ(seen(), expected);
  });
}

TEST_P(Commit, RecoveryMayBeKilledToo) {
  at_every_call([&](int at) {
    std::ignore = die_at(at, GetParam().mode);
    const Contents contents = seen();
    // Each attempt gets one call further than the last.
    for (int second = 0; dir_->exists("t/.howdah-commit") && !HasFailure(); ++second) {
      std::ignore = die_at(second, LoadMode::append, {});
      ASSERT_EQ(seen(), contents) << second;
      expect_all_or_none();
    }
    expect_recovery();
  });
}

TEST_P(Commit, AnotherLoadMayRunAtAnyMoment) {
  at_every_call([&](int at) {
    const auto slow = store();
    slow->before = [&](int call) {
      if (call == at) {
        EXPECT_TRUE(load(store(), LoadMode::append, {"other"}));
      }
    };
    const Result<Committed> result = load(slow, GetParam().mode);
    Contents contents = seen();
    const bool is_replaced = result && GetParam().mode == LoadMode::overwrite;
    EXPECT_TRUE(contents.erase("other") == 1 || is_replaced);
    ASSERT_EQ(contents, result ? GetParam().after : GetParam().before);
    if (!result) {
      ASSERT_THAT(result.error().code(), testing::AnyOf(ErrorCode::busy, ErrorCode::not_empty))
          << result.error().message();
    }
    expect_recovery();
  });
}

TEST_P(Commit, AReaderSeesAllOrNoneWhereverACommitFallsAmongItsCalls) {
  at_every_call([&](int stop_at) {
    const int reader_calls = GetParam().below.empty() ? 4 : 20;
    for (int at = 0; at < reader_calls && !HasFailure(); ++at) {
      reset();
      dir_->make_directory("t");
      const auto reader = store();
      std::mutex one_load;
      reader->after = [&](int call) {
        const std::scoped_lock lock(one_load);
        if (call == at) std::ignore = die_at(stop_at, GetParam().mode);
        if (call == at + 2) std::ignore = load(store(), LoadMode::append, {});
      };
      const auto paths = attempt([&] { return selected(reader); });
      if (failed_with(paths, ErrorCode::changed)) continue;
      const auto parts = std::ranges::count_if(
          unwrap(paths), [](const std::string& path) { return is_part_name(base_name(path)); });
      ASSERT_THAT(parts, testing::AnyOf(0, 2));
      ASSERT_EQ(paths->size(), (parts == 0 ? GetParam().before : GetParam().after).size());
    }
  });
}

TEST(LoadLeftovers, OnlyOldWorkDirectoriesAreSwept) {
  const TempDir dir;
  const std::string recent = fmt::format("t/.howdah-load-{}/x", new_load_id());
  dir.write(recent, "");
  dir.write("t/.howdah-load-20200101T000000000-0123abcd/x", "");
  StagedLoad({make_local_store(), dir.path("t")}, LoadMode::create).commit(true);
  EXPECT_TRUE(dir.exists(recent));
  EXPECT_FALSE(dir.exists("t/.howdah-load-20200101T000000000-0123abcd"));
}

TEST(LoadLeftovers, WhatAnUncommittedLoadSetAsideIsNeverDisposedOf) {
  const TempDir dir;
  const std::string done = fmt::format("t/.howdah-done-{}", new_load_id());
  dir.write(done + "/new/_SUCCESS", "");
  dir.write(done + "/old/a", "kept");
  StagedLoad({make_local_store(), dir.path("t")}, LoadMode::append).commit(true);
  EXPECT_EQ(dir.read("t/a"), "kept");
  EXPECT_FALSE(dir.exists(done));
}

TEST(LoadLeftovers, ALoadThatLostAPartDoesNotCommit) {
  const TempDir dir;
  StagedLoad staged({make_local_store(), dir.path("in/t")}, LoadMode::create);
  staged.add_part(".csv")->commit();
  std::filesystem::remove_all(dir.path("in"));
  staged.add_part(".csv")->commit();
  EXPECT_FAILS(changed, "removed files of this load", staged.commit(true));
  EXPECT_FALSE(dir.exists("in/t"));
}

TEST(LoadMark, OfTwoLoadsThatSawTheSameMarkOnlyOneCommits) {
  const TempDir dir;
  const Location table{make_local_store(), dir.path("t")};
  for (const std::optional<std::string>& last : {std::optional<std::string>(), {"first"}}) {
    StagedLoad first(table, LoadMode::append);
    StagedLoad second(table, LoadMode::append);
    EXPECT_EQ(second.mark(), last);
    first.set_mark("first");
    second.set_mark("second");
    second.add_part(".csv")->commit();
    first.commit(true);
    EXPECT_FAILS(busy, "got there first", second.commit(true));
  }
  EXPECT_EQ(list_all(*table.store, table.path).size(), 2);
  StagedLoad(table, LoadMode::overwrite).commit(true);
  EXPECT_EQ(StagedLoad(table, LoadMode::append).mark(), std::nullopt);
}

TEST(PartWriter, StartsAFileBeforeOneWouldGrowTooLarge) {
  const TempDir dir;
  StagedLoad staged({make_local_store(), dir.path("t")}, LoadMode::create);
  const auto format = rows::make_text_format({.header = "h\n"}, {.count = 1});
  PartWriter parts(staged, *format, {.part_size = 6});
  for (const char* text : {"1\n", "2\n", "3\n", "4\n5\n6\n", "7\n"}) {
    rows::TableReader reader = rows::reader_of(text, {});
    rows::convert(reader, *format, {}, [&](rows::Pack& pack, auto at) { parts.write(pack, at); });
  }
  EXPECT_EQ(parts.finish(1), 22);
  staged.commit(true);
  std::vector<std::string> contents;
  for (const std::string& name : staged.parts()) contents.push_back(dir.read("t/" + name));
  EXPECT_THAT(contents, testing::ElementsAre("h\n1\n2\n", "h\n3\n", "h\n4\n5\n6\n", "h\n7\n"));
}

}  // namespace
}  // namespace howdah::table
