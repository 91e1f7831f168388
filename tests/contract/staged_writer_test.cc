#include "store/staged_writer.h"

#include "contract/store_contract.h"
#include "support/forwarding_store.h"

namespace howdah {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::unique_ptr<Writer> stage(Store& store, const std::string& path, std::string_view content,
                              bool replace = false) {
  auto writer = create_staged(store, path, {.replace = replace});
  writer->write(content);
  flush_if_possible(*writer);
  return writer;
}

TEST_P(StoreContract, AStagedFileIsHiddenUntilCommitted) {
  const auto writer = stage(*store, at("new/file"), "data");
  EXPECT_EQ(writer->can_write_at(), GetParam().can_write_at);
  if (store->capabilities().creates_whole) {
    EXPECT_THAT(names(), IsEmpty());
  } else {
    EXPECT_THAT(names("new"), ElementsAre(testing::MatchesRegex(R"(\.file\..*\._COPYING_)")));
  }
  writer->commit();
  EXPECT_THAT(names("new"), ElementsAre("file"));
  EXPECT_EQ(read("new/file"), "data");
}

TEST_P(StoreContract, AStagedFileMayHaveTheLongestName) {
  std::string name;
  while (name.size() < 255) name += "語";
  stage(*store, at(name), "data")->commit();
  EXPECT_THAT(names(), ElementsAre(name));
}

TEST_P(StoreContract, AStagedFileReplacesNothingUnasked) {
  auto late = stage(*store, at("file"), "late");
  stage(*store, at("file"), "early")->commit();
  EXPECT_FAILS(already_exists, url("file"), late->commit());
  late.reset();
  EXPECT_FAILS(already_exists, url("file"), create_staged(*store, at("file")));
  EXPECT_THAT(names(), ElementsAre("file"));
  EXPECT_EQ(read("file"), "early");
}

TEST_P(StoreContract, AStagedReplacementIsWholeAndNoMoreReadable) {
  store->create(at("file"), {.permissions = 0600})->commit();
  stage(*store, at("file"), "dropped", true);
  const auto writer = stage(*store, at("file"), "new", true);
  EXPECT_TRUE(GetParam().objects || stat(names().at(0)).permissions == 0600);
  EXPECT_EQ(read("file"), "");
  writer->commit();
  EXPECT_EQ(read("file"), "new");
  EXPECT_TRUE(GetParam().objects || stat("file").permissions == 0600);
  EXPECT_THAT(names(), ElementsAre("file"));
}

TEST_P(StoreContract, AStagedFileNeverReplacesADirectory) {
  auto writer = stage(*store, at("dir"), "data", true);
  mkdir("dir");
  // No condition keeps a key from standing beside a prefix.
  if (!GetParam().objects) {
    EXPECT_FAILS(already_exists, url("dir"), writer->commit());
  }
  writer.reset();
  EXPECT_FAILS(is_a_directory, url("dir"), stage(*store, at("dir"), "data", true));
  EXPECT_THAT(names(), ElementsAre("dir"));
}

TEST_P(StoreContract, AStagedFileWhoseDirectoryMovedDoesNotCommit) {
  const auto writer = stage(*store, at("dir/file"), "data");
  if (store->capabilities().creates_whole) {
    EXPECT_FAILS(not_found, url("dir"), rename("dir", "moved"));
    return;
  }
  rename("dir", "moved");
  EXPECT_FAILS(changed, url("dir/file"), writer->commit());
}

TEST_P(StoreContract, AStagedFilesErrorsNameTheTarget) {
  put("file");
  EXPECT_FAILS(not_a_directory, url("file/below"),
               create_staged(*store, at("file/below"))->commit());
}

TEST_P(StoreContract, AStagedFileWhoseRenameFailsLeavesNothing) {
  struct NoRename : ForwardingStore {
    using ForwardingStore::ForwardingStore;
    Future<void> rename(const std::string& /*from*/, const std::string& /*to*/,
                        RenameOptions /*options*/) override {
      return failed_call<void>(ErrorCode::no_space);
    }
  } faulty(store);
  if (store->capabilities().creates_whole) {
    stage(faulty, at("file"), "data")->commit();
    EXPECT_THAT(names(), ElementsAre("file"));
    return;
  }
  EXPECT_FAILS(no_space, "", stage(faulty, at("file"), "data")->commit());
  EXPECT_THAT(names(), IsEmpty());
}

TEST_P(StoreContract, AStagedFileCancelledDuringItsRenameStillReportsSuccess) {
  struct CancelInRename : ForwardingStore {
    using ForwardingStore::ForwardingStore;
    Future<void> rename(const std::string& from, const std::string& to,
                        RenameOptions options) override {
      Future<void> call = ForwardingStore::rename(from, to, options);
      source.request_stop();
      return call;
    }
    std::stop_source source;
  } cancelling(store);
  {
    const CancelScope scope(cancelling.source.get_token());
    stage(cancelling, at("file"), "data")->commit();
  }
  EXPECT_EQ(read("file"), "data");
}

}  // namespace
}  // namespace howdah
