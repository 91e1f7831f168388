#include "base/glob.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace howdah {
namespace {

using Names = std::vector<std::string>;

bool selects(const Names& patterns, const std::string& relative) {
  return GlobSet(patterns).selects({relative, "/home/" + relative});
}

bool worth_listing(const Names& patterns, const std::string& relative) {
  return GlobSet(patterns).may_select_below({relative, "/home/" + relative, true});
}

std::string random_text(std::mt19937& random, const Names& pieces) {
  std::string text;
  for (auto count = 1 + (random() % 6); count > 0; --count) {
    text += pieces[random() % pieces.size()];
  }
  return text;
}

TEST(Glob, SelectsWhatTheSyntaxSays) {
  struct Case {
    Names patterns, selected, others;
  };
  const std::vector<Case> cases = {
      {{"*.csv"}, {"a.csv", ".csv", "a\nb.csv"}, {"d/a.csv", "a.CSV", "a.csvx"}},
      {{"**.csv"}, {"a.csv", "d/e\n/a.csv"}, {"a.txt"}},
      {{"**/x"}, {"x", "a/b/x"}, {"ax", "a/bx"}},
      {{"a/**/x"}, {"a/x", "a/b/c/x"}, {"ax", "a/bx"}},
      {{"a**/x"}, {"a/x", "ab/c/x"}, {"ax"}},
      {{"{**/x,y}"}, {"x", "a/x", "y"}, {"a/y"}},
      {{"/home/**"}, {"a", "a/b"}, {}},
      {{"/home/a/**"}, {"a/b"}, {"a", "b/a"}},
      {{"a?b"},
       {"a.b", "aéb", "a😀b",
        "a\xff"
        "b"},
       {"ab", "a/b", "a..b"}},
      {{"[abce-g]"}, {"a", "f"}, {"d", "-"}},
      {{"x[!a-c]y"}, {"xdy", "xéy"}, {"xby", "x/y"}},
      {{"[α-ω]"}, {"λ"}, {"a", "Λ"}},
      {{R"([*?\])"}, {"*", "?", "\\"}, {"a"}},
      {{"[^a]"}, {"^", "a"}, {"b"}},
      {{"[-a]", "[b-]", "[[]"}, {"-", "a", "b", "["}, {"c"}},
      {{"[!-a]"}, {"b"}, {"-", "a"}},
      {{R"([\]])"}, {"\\]"}, {"]"}},
      {{"{[a,b]}"}, {"a", ","}, {"[a"}},
      {{"*.{csv, json}"}, {"a.csv", "a.json"}, {"a. json"}},
      {{R"(a{,\ b})"}, {"a", "a b"}, {"ab"}},
      {{"a},]!"}, {"a},]!"}, {"a"}},
      {{R"(\\\{\d)", R"(\!x)"}, {"\\{d", "!x"}, {"\\{1"}},
      {{"*[!{.pdf,.tmp}]"},
       {"a.txt", "a.md", "a.pdf.gz", "pdf"},
       {"a.pdf", "a.PDF", ".Tmp", "d/a"}},
      {{"**[!{.pdf, .док}]"}, {"d/a.zip"}, {"d/a.pdf", "d.pdf/a", "a.ДОК"}},
      {{"a/*[!{.pdf}]", "b/*"}, {"a/x", "b/x.pdf"}, {"a/x.pdf"}},
      {{"[!{a}]x"}, {"bx"}, {"ax", "{x"}},
      {{"!*.tmp", "**"}, {"a", "d/a"}, {"a.tmp", "d/a.tmp", "d.tmp/a"}},
      {{"**", "!a/b"}, {"a", "c/a/b", "a/bc"}, {"a/b", "a/b/c"}},
      {{"**", "!./a", "!b/", "!/home/c"}, {"d/a", "d/c"}, {"a", "a/x", "b", "d/b/x", "c/x"}},
  };
  for (const auto& [patterns, selected, others] : cases) {
    for (const auto& name : selected) EXPECT_TRUE(selects(patterns, name)) << patterns[0] << name;
    for (const auto& name : others) EXPECT_FALSE(selects(patterns, name)) << patterns[0] << name;
  }
}

TEST(Glob, FinalSlashSelectsDirectories) {
  const GlobSet globs({"d*/"});
  EXPECT_TRUE(globs.selects({"d1", "/d1", true}));
  EXPECT_FALSE(globs.selects({"d1", "/d1", false}));
}

TEST(Glob, RefusesMalformedPatterns) {
  for (const std::string& pattern : Names{"",           "!",         "/",
                                          "[z-a]",      "[]",        "[]a]",
                                          "[!]",        "[a",        "{a",
                                          "a\\",        "{a,{b}}",   "[a-c-e]",
                                          "[a/b]",      "a//b",      "../a",
                                          "hdfs://x/a", "[!{.a}]",   "!*[!{.a}]",
                                          "*[!{a}{b}]", "*[!{a\\}]", std::string(20000, 'a')}) {
    EXPECT_TRUE(failed_with(attempt([&] { GlobSet({"*", pattern}); }), ErrorCode::usage))
        << pattern;
  }
  EXPECT_TRUE(failed_with(attempt([] { GlobSet({"!a"}); }), ErrorCode::usage));
}

TEST(Glob, ListsOnlyDirectoriesThatCanHoldAMatch) {
  EXPECT_FALSE(worth_listing({"*"}, "a"));
  EXPECT_TRUE(worth_listing({"a*/b/*"}, "a1/b"));
  EXPECT_FALSE(worth_listing({"a*/b/*"}, "a1/c"));
  EXPECT_FALSE(worth_listing({"a*/b/*"}, "a1/b/c"));
  EXPECT_TRUE(worth_listing({"{a/b,c}"}, "a"));
  EXPECT_FALSE(worth_listing({"{a/b,c}"}, "c"));
  EXPECT_FALSE(worth_listing({"/other/**"}, "a"));
  EXPECT_FALSE(worth_listing({"**", "!keep"}, "a/keep"));
  EXPECT_FALSE(worth_listing({"**", "!keep/**"}, "keep"));
  EXPECT_TRUE(worth_listing({"**", "!keep/*.x"}, "keep"));
}

TEST(Glob, LongAndAmbiguousPatternsFinish) {
  std::string pattern;
  for (int i = 0; i < 200; ++i) pattern += "{a,aa}*";
  EXPECT_FALSE(selects({pattern + "b"}, std::string(255, 'a')));
  EXPECT_TRUE(selects({pattern}, std::string(255, 'a')));
}

TEST(Glob, AgreesWithFnmatchWhereTheSyntaxIsShared) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = random_text(random, {"a", "b", "*a", "b*b", "?", "[!a]", "?/?"});
    const std::string name = random_text(random, {"a", "b", "a/b"});
    const bool expected = fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
    ASSERT_EQ(selects({pattern}, name), expected) << pattern << " " << name;
    if (expected && name.contains('/')) {
      ASSERT_TRUE(worth_listing({pattern}, name.substr(0, name.rfind('/'))));
    }
  }
}

TEST(Glob, QuotedTextMatchesItself) {
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    const std::string name =
        random_text(random, {"*", "?", "[", "]", "{", "}", ",", "!", " ", "\\", "é", "a/a"});
    ASSERT_TRUE(selects({quote_glob(name)}, name)) << name;
    ASSERT_TRUE(selects({"{x," + quote_glob(name) + "}"}, name)) << name;
    ASSERT_FALSE(selects({quote_glob(name)}, "z")) << name;
  }
}

}  // namespace
}  // namespace howdah
