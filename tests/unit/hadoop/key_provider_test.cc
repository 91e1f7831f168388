#include "hadoop/kms/key_provider.h"

#include <gtest/gtest.h>

#include "support/errors.h"

namespace howdah::hadoop {
namespace {

TEST(KeyProvider, ThePortCountsForEveryHost) {
  const auto provider = KeyProvider::parse("kms://https@one;two:9600/a/kms/#note");
  ASSERT_EQ(provider.servers.size(), 2U);
  EXPECT_EQ(provider.url_of(provider.servers[0]), "https://one:9600/a/kms");
  EXPECT_EQ(provider.url_of(provider.servers[1]), "https://two:9600/a/kms");
  EXPECT_EQ(provider.uri, "kms://https@one;two:9600/a/kms/");
  EXPECT_EQ(KeyProvider::parse("kms://https@one/kms").servers[0].port, 443);
}

TEST(KeyProvider, OtherFormsAreRefused) {
  for (const char* uri : {"kms://", "kms://one/kms", "kms://ftp@one/kms", "kms://http@/kms",
                          "kms://http@one;;two/kms", "kms://http@one:port/kms"}) {
    EXPECT_TRUE(fails_with(ErrorCode::configuration, uri, [&] { return KeyProvider::parse(uri); }));
  }
}

TEST(KeyProvider, RecognisesTokensAsOldAndNewClientsNameThem) {
  const auto provider = KeyProvider::parse("kms://http@127.0.0.1;127.0.0.2:9600/kms");
  const auto recognises = [&](const std::string& service, const char* kind = "kms-dt") {
    return provider.recognises({.kind = kind, .service = service});
  };
  EXPECT_TRUE(recognises(provider.uri));
  EXPECT_TRUE(recognises("kms://http@127.0.0.2:9600/kms"));
  EXPECT_TRUE(recognises("127.0.0.2:9600"));
  EXPECT_FALSE(recognises("127.0.0.2:9601"));
  EXPECT_FALSE(recognises("kms://http@127.0.0.3:9600/kms"));
  EXPECT_FALSE(recognises(provider.uri, "HDFS_DELEGATION_TOKEN"));
}

}  // namespace
}  // namespace howdah::hadoop
