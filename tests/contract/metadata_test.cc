#include <algorithm>
#include <span>

#include "base/regex.h"
#include "base/time.h"
#include "contract/store_contract.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_P(StoreContract, StatDescribesAFile) {
  put("file", "hello");
  const Entry entry = stat("file");
  EXPECT_EQ(entry.path, url("file"));
  EXPECT_THAT(entry.path, testing::MatchesRegex("[a-z0-9]+://.*/file"));
  EXPECT_EQ(entry.name, "file");
  EXPECT_EQ(entry.type, EntryType::file);
  EXPECT_EQ(entry.size, 5);
  if (GetParam().objects) {
    EXPECT_NE(entry.version, "");
  } else {
    EXPECT_NE(entry.owner, "");
    EXPECT_NE(entry.group, "");
    EXPECT_EQ(entry.permissions, 0644);
  }
  EXPECT_EQ(entry.replication.value_or(0) > 0, GetParam().has_replication);
  EXPECT_LT(std::chrono::abs(entry.modified.value_or(Timestamp()) - current_time()), 5min);
}

TEST_P(StoreContract, StatDescribesDirectoriesAndTheRoot) {
  put("dir/file", "hello");
  EXPECT_EQ(stat("dir").type, EntryType::directory);
  EXPECT_EQ(stat("dir").size, 0);
  EXPECT_TRUE(GetParam().objects || stat("dir").permissions == 0755);
  const Entry top = store->stat("/").get();
  EXPECT_EQ(top.name, "");
  EXPECT_EQ(top.path, store->url("/"));
}

TEST_P(StoreContract, AnIdSurvivesARenameButNotAReplacement) {
  put("a");
  if (GetParam().objects) {
    const std::string version = stat("a").version;
    remove("a");
    put("a", "other");
    EXPECT_NE(stat("a").version, version);
    return;
  }
  const std::uint64_t id = stat("a").id;
  EXPECT_NE(id, 0);
  rename("a", "b");
  EXPECT_EQ(stat("b").id, id);
  sleep_for(20ms);  // One tick of a file system's clock.
  remove("b");
  put("b");
  EXPECT_NE(stat("b").id, id);
}

TEST_P(StoreContract, WhatIsMissingOrBelowAFileIsNotFound) {
  put("file");
  for (const char* name : {"gone", "gone/below", "file/below", "file/far/below"}) {
    SCOPED_TRACE(name);
    EXPECT_FAILS(not_found, url(name), stat(name));
    EXPECT_FAILS(not_found, url(name), names(name));
    EXPECT_FAILS(not_found, url(name), read(name));
    EXPECT_FAILS(not_found, url(name), remove(name, true));
    EXPECT_FAILS(not_found, url(name), rename(name, "other"));
  }
}

TEST_P(StoreContract, NothingIsMadeBelowAFile) {
  put("file", "kept");
  for (const char* name : {"file/below", "file/far/below"}) {
    SCOPED_TRACE(name);
    EXPECT_FAILS(not_a_directory, url(name), mkdir(name));
    EXPECT_FAILS(not_a_directory, url(name), put(name));
    EXPECT_FAILS(not_a_directory, url(name), store->append(at(name)));
  }
  EXPECT_EQ(read("file"), "kept");
}

TEST_P(StoreContract, ListGivesWhatStatGivesButForThePaths) {
  EXPECT_THAT(names(), IsEmpty());
  put("dir/file");
  put("file", "hello");
  const Page page = store->list(root).get();
  EXPECT_FALSE(page.next);
  ASSERT_EQ(page.entries.size(), 2);
  const auto facts = [](const Entry& e) {
    return std::tuple(e.type, e.size, e.owner, e.group, e.permissions, e.replication,
                      e.modified.value_or(Timestamp()).time_since_epoch().count(), e.id, e.version);
  };
  for (const Entry& entry : page.entries) {
    EXPECT_EQ(entry.path + entry.relative, "");
    EXPECT_EQ(facts(entry), facts(stat(entry.name)));
  }
  EXPECT_FAILS(not_a_directory, url("file"), names("file"));
}

TEST_P(StoreContract, NamesAreInByteOrder) {
  for (const char* name : {"é", "a0", "a", "B", "a.b", "aé"}) mkdir(name);
  if (GetParam().signed_name_order) {
    EXPECT_THAT(names(), ElementsAre("é", "B", "a", "aé", "a.b", "a0"));
  } else {
    EXPECT_THAT(names(), ElementsAre("B", "a", "a.b", "a0", "aé", "é"));
  }
}

TEST_P(StoreContract, ListsSeveralPagesWhileEntriesGo) {
  std::vector<std::string> expected;
  for (std::size_t i = 0; i <= 2 * GetParam().page_size; ++i) {
    expected.push_back(fmt::format("é{:05}", i));
    store->create(at(expected.back()), {.temporary = true})->commit();
  }
  EXPECT_EQ(names(), expected);

  Page page = store->list(root).get();
  // A bucket's last key waits for the next page, which may start with a directory of that name.
  const std::size_t count = GetParam().objects ? page.entries.size() : GetParam().page_size;
  ASSERT_EQ(page.entries.size(), GetParam().lists_whole ? expected.size() : count);
  if (GetParam().lists_whole) return;
  ASSERT_LE(count, GetParam().page_size);
  remove(page.entries.back().name);
  remove(expected[GetParam().page_size]);
  expected.erase(expected.begin() + static_cast<std::ptrdiff_t>(GetParam().page_size));
  std::vector<std::string> rest;
  while (page.next) {
    page = page.next().get();
    for (const Entry& entry : page.entries) rest.push_back(entry.name);
  }
  EXPECT_THAT(rest, testing::ElementsAreArray(std::span(expected).subspan(count)));
}

TEST_P(StoreContract, AwkwardNamesWorkEverywhere) {
  std::vector<std::string> awkward{
      " ",         " both ends ", "100%",
      "%20",       "%2F",         "a+b",
      "{a,b}",     "[0-9]*?",     "back\\slash",
      "line\nend", "\r\t",        "\x01",
      "\"'`",      "<&>#;=@",     "${x}",
      "-rf",       "~",           "...",
      "end.",      ".hidden",     "日本語",
      "\u00e9",    "e\u0301",     "\U0001F418",
      "case",      "CASE",        std::string(GetParam().objects ? 240 : 255, 'n')};
  if (GetParam().names_hold_colons) awkward.emplace_back("12:30");
  if (GetParam().names_hold_any_bytes) awkward.emplace_back("latin\xe9");
  const Regex refused(GetParam().refused_names);
  std::erase_if(awkward, [&](const std::string& name) {
    if (!refused.matches(name)) return false;
    EXPECT_FAILS(invalid_path, url(name), put(name));
    return true;
  });
  for (const std::string& name : awkward) {
    SCOPED_TRACE(name);
    const std::string file = join_path(name, name);
    if (!store->capabilities().real_directories) mkdir(name);
    put(file, name);
    EXPECT_EQ(stat(file).name, name);
    EXPECT_THAT(stat(file).path, testing::EndsWith(file));
    EXPECT_THAT(names(name), ElementsAre(name));
    rename(file, "moved");
    rename("moved", file);
    EXPECT_EQ(read(file), name);
    remove(file);
  }
  EXPECT_THAT(names(), testing::UnorderedElementsAreArray(awkward));
}

TEST_P(StoreContract, NamesThatTheStoreCannotHoldAreRefused) {
  std::vector<std::string> refused{std::string(GetParam().objects ? 1025 : 256, 'n')};
  if (!GetParam().names_hold_colons) refused.emplace_back("12:30");
  if (!GetParam().names_hold_any_bytes) refused.emplace_back("latin\xe9");
  put("file");
  for (const std::string& name : refused) {
    EXPECT_FAILS(invalid_path, url(name), put(name));
    EXPECT_FAILS(invalid_path, url(name), mkdir(name));
    EXPECT_FAILS(invalid_path, url(name), rename("file", name));
  }
  EXPECT_THAT(names(), ElementsAre("file"));
}

TEST_P(StoreContract, MakesDirectories) {
  store->make_directories(at("a/b/c"), 0772).get();
  EXPECT_TRUE(GetParam().objects || stat("a/b/c").permissions == 0750);
  mkdir("a/b/c");
  EXPECT_TRUE(GetParam().objects || stat("a/b/c").permissions == 0750);
  put("file");
  EXPECT_FAILS(already_exists, url("file"), mkdir("file"));
}

TEST_P(StoreContract, ManyCallsMayBeInFlight) {
  EXPECT_GE(store->capabilities().metadata_concurrency, 1);
  EXPECT_GE(store->capabilities().transfer_concurrency, 1);
  std::vector<Future<void>> calls(100);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    calls[i] = store->make_directories(at(fmt::format("shared/{}", i)), 0777);
  }
  for (Future<void>& call : calls) call.get();
  EXPECT_EQ(names("shared").size(), calls.size());
}

TEST_P(StoreContract, RemovesAFullDirectoryOnlyIfRecursive) {
  put("file");
  mkdir("empty");
  put("full/sub/file");
  put("full-too/file");
  remove("file");
  remove("empty");
  EXPECT_FAILS(not_empty, url("full"), remove("full"));
  EXPECT_THAT(names("full/sub"), ElementsAre("file"));
  remove("full", true);
  EXPECT_THAT(names(), ElementsAre("full-too"));
}

TEST_P(StoreContract, RenameTakesTheNewNameItself) {
  put("dir/file", "data");
  mkdir("other");
  rename("dir", "other/moved");
  EXPECT_EQ(read("other/moved/file"), "data");
  EXPECT_FAILS(not_found, url("gone/name"), rename("other", "gone/name"));
  EXPECT_FAILS(not_found, url("other/moved/file/x"),
               (mkdir("d"), rename("d", "other/moved/file/x")));
  EXPECT_FAILS(invalid_path, url("other"), rename("other", "other/inside"));
  EXPECT_THAT(names(), ElementsAre("d", "other"));
}

TEST_P(StoreContract, RenameReplacesOnlyItsLikeAndOnlyIfAsked) {
  put("a", "first");
  put("b", "second");
  put("full/file");
  put("full-too/file");
  mkdir("empty");
  EXPECT_FAILS(already_exists, url("b"), rename("a", "b"));
  EXPECT_FAILS(already_exists, url("empty"), rename("a", "empty"));
  EXPECT_FAILS(already_exists, url("empty"), rename("full", "empty"));
  EXPECT_FAILS(already_exists, url("empty"), rename("a", "empty", true));
  EXPECT_FAILS(already_exists, url("b"), rename("full", "b", true));
  EXPECT_FAILS(already_exists, url("full-too"), rename("full", "full-too", true));
  EXPECT_EQ(read("b"), "second");
  rename("a", "b", true);
  rename("full", "empty", true);
  EXPECT_EQ(read("b"), "first");
  EXPECT_THAT(names("empty"), ElementsAre("file"));
  EXPECT_THAT(names(), ElementsAre("b", "empty", "full-too"));
}

TEST_P(StoreContract, OptionalCallsAnswerAsDeclared) {
  put("file");
  EXPECT_EQ(store->trash_root(at("file")).value_or("").contains("/.Trash"), GetParam().has_trash);
  const std::string web = store->web_url(at("file"));
  EXPECT_TRUE(GetParam().has_web_urls ? web.ends_with("/webhdfs/v1" + at("file"))
                                      : web == url("file"))
      << web;
  EXPECT_EQ(store->follow_link(at("file")), at("file"));
  EXPECT_EQ(store->follow_link(at("gone")), at("gone"));
  EXPECT_FALSE(store->is_device(at("file")));
}

TEST_P(StoreContract, ACancelledThreadChangesNothing) {
  put("file");
  {
    const CancelScope cancelled(stopped_token());
    EXPECT_FAILS(cancelled, "", mkdir("dir"));
    EXPECT_FAILS(cancelled, "", remove("file"));
    EXPECT_FAILS(cancelled, "", rename("file", "moved"));
    EXPECT_FAILS(cancelled, "", put("new"));
    EXPECT_FAILS(cancelled, "", store->append(at("new")));
    EXPECT_FAILS(cancelled, "", names());
  }
  EXPECT_THAT(names(), ElementsAre("file"));
}

}  // namespace
}  // namespace howdah
