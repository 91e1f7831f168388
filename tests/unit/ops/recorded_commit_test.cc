// The commit on an object store, with something going wrong at each request that it makes.

#include <gtest/gtest.h>

#include <set>

#include "ops/table/select_files.h"
#include "ops/table/staged_load.h"
#include "support/errors.h"
#include "support/memory_bucket.h"
#include "support/store_helpers.h"

namespace howdah::table {
namespace {

using namespace std::chrono_literals;
using Contents = std::multiset<std::string>;

struct Case {
  LoadMode mode;
  bool partitioned;
};

class RecordedCommit : public testing::TestWithParam<Case> {
 public:
  void load(const std::shared_ptr<Store>& store, LoadMode mode, const std::string& name,
            Duration patience) const {
    StagedLoad staged({store, "/t"}, mode, patience);
    for (const char* partition : {"k=1", name == "old" ? "k=2" : "k=3"}) {
      const auto part = staged.add_part(".csv", GetParam().partitioned ? partition : "");
      part->write(name);
      part->commit();
    }
    staged.commit(true);
  }

  /// Starts afresh, and loads "new" over "old". `event` runs before request `at`, and gives whether
  /// the load dies there. Nothing if the load made fewer requests.
  std::optional<Result<void>> run(int at, const std::function<bool()>& event) {
    content->objects.clear();
    load(open_memory_store(content), LoadMode::create, "old", 1h);
    std::mutex mutex;
    int requests = 0;
    bool dead = false;
    const auto store = open_memory_store(content, 1000, [&] {
      const std::scoped_lock lock(mutex);
      const CancelScope apart({});
      if (requests++ == at) dead = event();
      if (dead) fail(ErrorCode::io, "dead");
    });
    Result<void> loaded = attempt([&] { load(store, GetParam().mode, "new", 1h); });
    return requests > at ? std::optional(loaded) : std::nullopt;
  }

  /// It ends any load that it finds in its way.
  void load_next() const { load(open_memory_store(content), LoadMode::append, "next", 8ms); }

  [[nodiscard]] Contents seen(bool recursive = GetParam().partitioned) const {
    const auto store = open_memory_store(content);
    Contents contents;
    for (const TableFile& file : select_files({store, "/t"}, {.recursive = recursive})) {
      contents.insert(read_file(*store, file.path));
    }
    return contents;
  }

  /// What a reader that knows nothing of the records finds.
  [[nodiscard]] Contents stored() const {
    Contents contents;
    for (const auto& [key, object] : content->objects) {
      if (!key.contains("/.") && key.ends_with(".csv")) contents.insert(object.bytes);
    }
    return contents;
  }

  [[nodiscard]] bool has_success() const { return content->objects.contains("t/_SUCCESS"); }

  static Contents with_next(Contents contents) {
    contents.insert({"next", "next"});
    return contents;
  }

  std::shared_ptr<MemoryBucket::Content> content = std::make_shared<MemoryBucket::Content>();
  Contents before{"old", "old"};
  Contents after = GetParam().mode == LoadMode::overwrite ? Contents{"new", "new"}
                                                          : Contents{"new", "new", "old", "old"};
};

TEST_P(RecordedCommit, ADeadLoadShowsWholeOrNotAtAllAndBlocksNothing) {
  std::set<Contents> outcomes;
  for (int at = 0; const auto loaded = run(at, [] { return true; }); ++at) {
    const Contents left = seen();
    outcomes.insert(left);
    if (!failed_with(*loaded, ErrorCode::outcome_unknown)) {
      ASSERT_EQ(left, *loaded ? after : before) << at;
    }
    ASSERT_TRUE((!*loaded && !has_success()) || stored() == left) << at;
    load_next();
    ASSERT_EQ(seen(), with_next(left)) << at;
    ASSERT_EQ(stored(), with_next(left)) << at;
  }
  EXPECT_EQ(outcomes, (std::set{before, after}));
}

TEST_P(RecordedCommit, EndingADeadLoadSparesALaterOneIntoASubdirectory) {
  for (int at = 0; run(at, [] { return true; }); ++at) {
    Contents expected = seen();
    content->writes += 3000;
    StagedLoad staged({open_memory_store(content), "/t/k=1"}, LoadMode::append);
    const auto part = staged.add_part(".csv");
    part->write("later");
    part->commit();
    staged.commit(true);
    expected.insert("later");
    ASSERT_EQ(seen(true), expected) << at;
    load_next();
    ASSERT_EQ(stored(), with_next(expected)) << at;
  }
}

TEST_P(RecordedCommit, ALoadThatIsOvertakenSaysTrulyWhetherItLoaded) {
  int ended = 0;
  for (int at = 0;; ++at) {
    Contents then;
    const auto loaded = run(at, [&] {
      load_next();
      then = seen();
      return false;
    });
    if (!loaded) break;
    const bool replaced_next = GetParam().mode == LoadMode::overwrite && !then.contains("new");
    const Contents expected = !*loaded        ? with_next(before)
                              : replaced_next ? after
                                              : with_next(after);
    ASSERT_EQ(seen(), expected) << at;
    ASSERT_EQ(stored(), expected) << at;
    ASSERT_TRUE(has_success()) << at;
    ASSERT_TRUE(*loaded || failed_with(*loaded, ErrorCode::busy)) << loaded->error().message();
    ended += *loaded ? 0 : 1;
  }
  EXPECT_GT(ended, 0);
}

TEST_P(RecordedCommit, OneFailedRequestLeavesAllOrNothing) {
  for (int at = 0;; ++at) {
    const auto loaded = run(at, []() -> bool { fail(ErrorCode::io, "once"); });
    if (!loaded) break;
    if (failed_with(*loaded, ErrorCode::outcome_unknown)) {
      // Only old files that could not be removed keep a load that has committed from succeeding.
      ASSERT_TRUE(GetParam().mode == LoadMode::overwrite && seen() == after) << at;
      continue;
    }
    ASSERT_EQ(seen(), *loaded ? after : before) << at;
    ASSERT_EQ(stored(), seen()) << at;
    ASSERT_TRUE(*loaded || has_success()) << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Modes, RecordedCommit,
                         testing::Values(Case{LoadMode::append, false},
                                         Case{LoadMode::append, true},
                                         Case{LoadMode::overwrite, false},
                                         Case{LoadMode::overwrite, true}));

}  // namespace
}  // namespace howdah::table
