#include "store/trash.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/trash_store.h"

namespace howdah {
namespace {

using testing::MatchesRegex;

class TrashTest : public testing::Test {
 protected:
  std::string move(const std::string& relative) {
    const std::string path = dir.path(relative);
    return trash.move(path, trash.root_for(path).value()).get();
  }

  TempDir dir;
  TrashStore store{dir};
  Trash trash{store};
};

TEST_F(TrashTest, MovesUnderCurrentAndMakesEachParentOnce) {
  for (const char* name : {"d/a", "d/b", "d/c"}) {
    dir.write(name, name);
    EXPECT_EQ(move(name), dir.path(store.in_trash(name)));
    EXPECT_EQ(dir.read(store.in_trash(name)), name);
    EXPECT_FALSE(dir.exists(name));
  }
  EXPECT_EQ(store.directories_made, 1);
  EXPECT_EQ(store.stat(dir.path(store.in_trash("d"))).get().permissions, 0700);
}

TEST_F(TrashTest, ATakenNameGetsTheTime) {
  dir.write(store.in_trash("a"), "first");
  dir.write("a", "second");
  EXPECT_THAT(move("a"), MatchesRegex(".*/a[0-9]{13}"));
  EXPECT_EQ(dir.read(store.in_trash("a")), "first");
}

TEST_F(TrashTest, AFileInAnAncestorsPlaceIsWorkedAround) {
  dir.write(store.in_trash("d"), "a file");
  dir.write("d/e/a", "");
  EXPECT_THAT(move("d/e/a"), MatchesRegex(".*/d[0-9]{13}/e/a"));
  EXPECT_EQ(dir.read(store.in_trash("d")), "a file");
}

TEST_F(TrashTest, SurvivesACheckpoint) {
  dir.write("a", "");
  dir.write("b", "");
  move("a");
  store.rename(dir.path("home/.Trash/Current"), dir.path("home/.Trash/270102"), {}).get();
  EXPECT_EQ(move("b"), dir.path(store.in_trash("b")));
}

TEST_F(TrashTest, ComparesWholeNames) {
  EXPECT_FALSE(trash.root_for(dir.path("home/.Trash/Current/a")));
  EXPECT_TRUE(trash.root_for(dir.path("home/.Trash2")));
  EXPECT_TRUE(trash.root_for(dir.path("ho")));
  EXPECT_FAILS(invalid_path, "holds the trash", trash.root_for(dir.path("home")));
}

TEST_F(TrashTest, AFailedMoveLeavesTheEntry) {
  EXPECT_FAILS(not_found, "missing", move("missing"));
  dir.write("d/a", "kept");
  store.before_change = [](const std::string&) { fail(ErrorCode::not_found, "no parent"); };
  EXPECT_FAILS(io, "could not be moved to the trash", move("d/a"));
  EXPECT_EQ(dir.read("d/a"), "kept");
}

}  // namespace
}  // namespace howdah
