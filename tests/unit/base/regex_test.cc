#include "base/regex.h"

#include "support/errors.h"

namespace howdah {
namespace {

TEST(Regex, MatchesWholeTextAsJavaDoes) {
  struct Case {
    const char* pattern;
    const char* matching;
    const char* other;
  };
  for (const auto& [pattern, matching, other] : std::initializer_list<Case>{
           {R"(.*\.csv)", "a.csv", "a.csv.bak"},
           {"a|ab", "ab", "abc"},
           {"b", "b", "ab"},
           {"a$", "a", "a\n"},
           {"", "", "a"},
           {"(?i)data", "DATA", "date"},
           {"a.c", "aéc", "a\rc"},
           {"a.c",
            "a\xff"
            "c",
            "a\xff\xff"
            "c"},
           {"(?s)a.c", "a\nc", "ac"},
           {R"(\w+)", "a_1", "é"},
           {"[a-z&&[^aeiou]]+", "xyz", "xaz"},
           {"[a-c[x-z]]+", "ax", "a]"},
           {"[A-Za-z0-9_.-]+", "a-b.c", "a b"},
           {R"([\w-]+)", "a-b", "a.b"},
           {R"(\p{Alpha}[\p{Digit}_]\P{Upper})", "a1b", "é1b"},
           {R"(\p{IsLatin}\p{Lu})", "éÉ", "éé"},
           {R"(caf\u00e9)", "café", "cafe"},
           {R"(\Q[\u\E.)", "[\\ux", "ux"},
       }) {
    EXPECT_TRUE(Regex(pattern).matches(matching)) << pattern;
    EXPECT_FALSE(Regex(pattern).matches(other)) << pattern;
  }
}

TEST(Regex, QuotedTextMatchesItselfOnly) {
  std::string text = "é\\E\\Q\\u0041\\p{Alpha}\xff";
  for (int byte = 0; byte < 128; ++byte) text += static_cast<char>(byte);
  EXPECT_TRUE(Regex(quote_regex(text)).matches(text));
  EXPECT_TRUE(Regex("(?x)" + quote_regex(text)).matches(text));
  EXPECT_FALSE(Regex(quote_regex("a.c")).matches("abc"));
}

TEST(Regex, RefusesWhatItCannotRead) {
  EXPECT_FAILS(usage, "write .* instead", Regex("*.csv"));
  EXPECT_FAILS(usage, "(a", Regex("(a"));
  EXPECT_FAILS(usage, "InGreek", Regex(R"(\p{InGreek})"));
}

TEST(Regex, GivesUpOnEndlessBacktrackingButNotOnLongText) {
  EXPECT_FAILS(limit, "too costly", Regex("(a|aa)+").matches(std::string(200, 'a') + "b"));
  EXPECT_TRUE(Regex("(a|b)*").matches(std::string(8000, 'a')));
}

}  // namespace
}  // namespace howdah
