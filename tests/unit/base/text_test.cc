#include "base/text.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/json.h"
#include "base/time.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

TEST(Text, TrimsAndSplits) {
  EXPECT_EQ(trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(trim("  "), "");
  EXPECT_EQ(split("a,,b,", ','), (std::vector<std::string_view>{"a", "", "b", ""}));
  EXPECT_TRUE(split("", ',').empty());
}

TEST(Text, KnowsUtf8) {
  EXPECT_TRUE(is_utf8("aé日本😀"));
  for (const char* bad : {"\x80", "\xc0\xaf", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                          "\xe6\x97", "\xf0\x8f\xbf\xbf"}) {
    EXPECT_FALSE(is_utf8(bad)) << terminal_safe(bad);
  }
}

TEST(Text, Base64GoesBothWays) {
  EXPECT_EQ(encode_base64("foob"), "Zm9vYg==");
  std::string bytes;
  for (int i = 0; i < 256; ++i) {
    EXPECT_EQ(decode_base64(encode_base64(bytes)), bytes);
    bytes += static_cast<char>(255 - i);
  }
  EXPECT_EQ(decode_base64("Zm9v\r\nYg"), "foob");
  for (const char* bad : {"Z", "Zg==Zg==", "a b"}) EXPECT_EQ(decode_base64(bad), std::nullopt);
}

TEST(Text, ShowsSizesAndControlCharacters) {
  EXPECT_EQ(human_size(1023), "1023 B");
  EXPECT_EQ(human_size(1536), "1.5 KiB");
  EXPECT_EQ(human_size(1048575), "1.0 MiB");
  EXPECT_EQ(terminal_safe("é\n\x1b[2J\xff\xc2\x9b"), R"(é\n\x1b[2J\xff\u009b)");
}

TEST(Time, PrintsUtc) {
  EXPECT_EQ(iso_time(Timestamp(1192508122738ms)), "2007-10-16T04:15:22.738Z");
  EXPECT_EQ(iso_time(Timestamp(-1ms)), "1969-12-31T23:59:59.999Z");
  EXPECT_EQ(local_time(Timestamp(1192508122738ms), "%Y-%m"), "2007-10");
  EXPECT_EQ(local_time(Timestamp(), ""), "");
}

TEST(Time, ReadsDurations) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  EXPECT_EQ(parse_duration("1d12h"), 36h);
  EXPECT_EQ(format_duration(36h), "36h");
  for (const char* bad : {"", "30", "d", "-1s", "1M", "1..2s", "1h30", "99999999999w"}) {
    EXPECT_TRUE(failed_with(attempt([&] { return parse_duration(bad); }), ErrorCode::usage)) << bad;
  }
}

TEST(Json, EscapesAtEveryPosition) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\"", "\\\""}, {"\\", "\\\\"},      {"\n", "\\n"}, {"\x1f", "\\u001f"},
      {"日", "日"},   {"\xff", "\\udcff"}, {" ", " "}};
  for (const auto& [raw, escaped] : cases) {
    for (std::size_t before = 0; before < 18; ++before) {
      const std::string start(before, 'a');
      EXPECT_EQ(json_string(fmt::format("{}{}bcdefghij", start, raw)),
                fmt::format("\"{}{}bcdefghij\"", start, escaped));
    }
  }
}

TEST(Json, WritesEntriesAndErrors) {
  std::string out;
  JsonWriter json(out);
  json.begin_object().entry_fields({.path = "file:///a", .name = "a", .permissions = 01754});
  json.key("list").begin_array().value(1).value(true).value("x").end_array();
  json.field("error", Error(ErrorCode::not_found, "gone")).end_object().end_line();
  EXPECT_EQ(out,
            R"({"path":"file:///a","name":"a","relative":"","type":"file","size":0,"owner":null,)"
            R"("group":null,"permissions":"rwxr-xr-T","replication":null,"modified":null,)"
            R"("list":[1,true,"x"],"error":{"category":"path","code":"not-found","level":"error",)"
            R"("type":null,"message":"gone","trace":null}})"
            "\n");
}

}  // namespace
}  // namespace howdah
