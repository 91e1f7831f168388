#include "base/message.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace howdah {
namespace {

bool is_refused(std::string_view json, ErrorCode code = ErrorCode::bad_input) {
  return failed_with(attempt([&] { return Message(json); }), code);
}

TEST(Message, HeadersKeepTheirOrderAndText) {
  const Message message(
      R"( { "z": 1.10 , "body":"x", "n":{"a": [1, {}] } ,"size":1,"big":123456789012345678901234567890,)"
      R"("s":"\u00e9" ,"error":{},"e":[]})"
      "\r\n");
  std::string out;
  JsonWriter json(out);
  const std::array<std::string_view, 1> replaced{"size"};
  message.write_headers(json, replaced);
  EXPECT_EQ(
      out,
      R"("z": 1.10,"n":{"a": [1, {}] },"big":123456789012345678901234567890,"s":"\u00e9","e":[])");
  EXPECT_EQ(message.header("z"), "1.10");
  EXPECT_EQ(message.header("s"), "é");
  EXPECT_EQ(message.header("body"), std::nullopt);
}

TEST(Message, FindsAKeyAsWrittenBeforeWalking) {
  const Message message(R"({"a.b":"flat","a":{"b":"deep","c":{"d.e":7},"body":"in"},"n":null})");
  EXPECT_EQ(message.header("a.b"), "flat");
  EXPECT_EQ(message.header("a.c.d.e"), "7");
  EXPECT_EQ(message.header("a.body"), "in");
  EXPECT_EQ(message.header("a.x"), std::nullopt);
  EXPECT_EQ(message.header("n"), std::nullopt);
}

TEST(Message, GivesItsBody) {
  EXPECT_EQ(Message(R"({"body":"a\nb"})").body(), "a\nb");
  EXPECT_EQ(Message(R"({"body":{"a": 1}})").body(), R"({"a": 1})");
  EXPECT_EQ(Message(R"({"body_base64":"AP8="})").body(), std::string_view("\0\xff", 2));
  EXPECT_EQ(Message(R"({"body":null})").body(), std::nullopt);
  EXPECT_THROW(std::ignore = Message(R"({"body_base64":"*"})").body(), Error);
  EXPECT_THROW(std::ignore = Message(R"({"body":"","body_base64":""})").body(), Error);
}

TEST(Message, RefusesWhatIsNotOneObject) {
  for (const char* bad : {"",
                          "[]",
                          "1",
                          "{",
                          "{}{}",
                          "{} x",
                          R"({"a":1}})",
                          R"({"a":tru})",
                          R"({"a":[nul]})",
                          R"({"a":01})",
                          R"({"a":1,})",
                          R"({"a":"\q"})",
                          R"({"a":"b" "c":1})",
                          R"({"a":{"b" 1}})",
                          "{\"a\":\"\xff\"}",
                          R"({"a":})",
                          R"({"a":"b":1})",
                          R"({"a":"b"x})",
                          R"({"a":1 2})",
                          "{\"a\":\x01}",
                          "{\"a\":\x0b[1]}",
                          "{\"a\":1\x01}"}) {
    EXPECT_TRUE(is_refused(bad)) << bad;
  }
  EXPECT_TRUE(is_refused(R"({"a":)" + std::string(5000, '[') + std::string(5000, ']') + "}",
                         ErrorCode::limit));
}

TEST(Message, AnyBytesSurviveJson) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = round % 2 == 0 ? "\xed\xb2" : "한";
    for (auto left = random() % 12; left > 0; --left) bytes += static_cast<char>(random());
    std::string text;
    JsonWriter(text).begin_object().field("path", bytes).end_object();
    ASSERT_EQ(Message(text).header("path"), bytes) << text;
  }
}

}  // namespace
}  // namespace howdah
