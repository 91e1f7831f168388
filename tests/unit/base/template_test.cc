#include "base/template.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/time.h"

namespace howdah {
namespace {

using enum TemplateKind;

/// The result with header x set to `value`, or the error's code in brackets.
std::string expand(std::string_view pattern, std::string_view value, TemplateKind kind = path) {
  std::string json;
  JsonWriter(json).begin_object().field("x", value).end_object();
  std::string out;
  const Result<void> done =
      attempt([&] { Template(pattern, kind).expand(out, Message(json), {.counter = 7}); });
  return done ? out : fmt::format("({})", code_name(done.error().code()));
}

TEST(Template, FillsHeadersOnce) {
  EXPECT_EQ(expand(R"(${x}-\${x}-${y=a=b}-${y=})", "${x}", text), "${x}-${x}-a=b-");
  EXPECT_EQ(expand(R"(<>${}\${}<date>${x)", "v", text), R"(<>${}\${}<date>${x)");
  EXPECT_EQ(expand("${y}", "v", text), "(bad-input)");
  EXPECT_EQ(expand("${a${x}}", "v", text), "(usage)");
}

TEST(Template, StampsTargets) {
  EXPECT_EQ(expand("/<counter>_<counter:3>_<>/${x}", "<date>", target), "/7_007_<>/<date>");
  EXPECT_EQ(expand("/<date>_<time>", "", target), local_time(Timestamp(), "/%Y%m%d_%H%M%S"));
  for (const char* bad : {"<foo>", "<counter:>", "<counter:99>", "<${x}>"}) {
    EXPECT_EQ(expand(bad, "v", target), "(usage)") << bad;
  }
}

TEST(Template, QuotesValuesInPatterns) {
  EXPECT_EQ(expand("${x}*", "!a*{b, c}", glob), R"(\!a\*\{b\,\ c\}*)");
  EXPECT_EQ(expand("${x|pattern}", "*.csv", glob), "*.csv");
  EXPECT_EQ(expand("${y|pattern=*}${y=?|pattern}", "", glob), "*?");
  EXPECT_EQ(expand("${x}.*", "a.(b)", regex), R"(a\.\(b\).*)");
}

TEST(Template, LetsPathsLeadDown) {
  EXPECT_EQ(expand("/data/${x}", "a/b:c/.d"), "/data/a/b:c/.d");
  EXPECT_EQ(expand("../d//${x}/", "a/b"), "../d//a/b/");
  EXPECT_EQ(expand("/data/a${x}", "."), "/data/a.");
  EXPECT_EQ(expand("/data/a${y=}", ""), "/data/a");
  EXPECT_EQ(expand("file:${x}", "/a"), "file:/a");
  EXPECT_EQ(expand("file://${x}", "/a"), "file:///a");
  EXPECT_EQ(expand("hdfs://ns${x}", "/a"), "hdfs://ns/a");
  EXPECT_EQ(expand("hdfs://${x}/a", "ns"), "hdfs://ns/a");
  for (const char* whole : {"hdfs://ns/a", "hdfs://ns/", "file:///a", "/", "/a", "a", "./a"}) {
    EXPECT_EQ(expand("${x}", whole), whole);
  }
}

TEST(Template, RefusesPathsThatLeadElsewhere) {
  for (const char* value : {"", ".", "..", "../a", "a/..", "a/./b", "a//b", "/a", "a/", "/"}) {
    EXPECT_EQ(expand("/data/${x}", value), "(bad-input)") << value;
    EXPECT_EQ(expand("/${x}/b", value), "(bad-input)") << value;
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"/data/.${x}", "."}, {"/data/${x}${x}", "."},  {"/data/${y=}", ""},
      {"out${x}", ":/etc"}, {"hdfs://ns${x}", "2/a"}, {"file:${x}", "//host/a"},
      {"${x}", "/data/"},   {"${x}", "../a"},         {"${x}", "hdfs://ns/a/../b"},
      {"file:${x}", "/"},   {"${x}/b", "."},          {"/d/${x}", std::string("a\0b", 3)}};
  for (const auto& [pattern, value] : cases) {
    EXPECT_EQ(expand(pattern, value), "(bad-input)") << pattern << " " << value;
  }
}

}  // namespace
}  // namespace howdah
