#include <gmock/gmock.h>

#include <random>

#include "hadoop/auth/credentials.h"
#include "hadoop/auth/digest_md5.h"
#include "hadoop/auth/principal.h"
#include "support/errors.h"

namespace howdah::hadoop {
namespace {

using testing::HasSubstr;

std::string mapped(const std::string& rules, std::string_view principal,
                   const std::string& mechanism = "hadoop") {
  Configuration configuration;
  configuration.set("hadoop.security.auth_to_local", rules, "test");
  configuration.set("hadoop.security.auth_to_local.mechanism", mechanism, "test");
  return short_name(configuration, principal, "HOME.ORG");
}

TEST(AuthToLocal, TheFirstRuleThatFitsCounts) {
  const std::string rules = R"(
      RULE:[2:$1@$0]([nd]n@.*)s/.*/hdfs/
      RULE:[2:$2;$1](admin;.*)s/admin;//
      RULE:[1:$1@$0](.*@AD\.CORP)s/@.*///L
      RULE:[1:$1](a\..*)s/\./_/g
      RULE:[1:$1](b\..*)s/(.)\.(.)/$2$1/
      DEFAULT)";
  EXPECT_EQ(mapped(rules, "nn/host@ANY.ORG"), "hdfs");
  EXPECT_EQ(mapped(rules, "ann/host@HOME.ORG"), "ann");  // A filter must match the whole name.
  EXPECT_EQ(mapped(rules, "etl/admin@ANY.ORG"), "etl");
  EXPECT_EQ(mapped(rules, "SVC.Etl@AD.CORP"), "svc.etl");
  EXPECT_EQ(mapped(rules, "a.b.c@ANY.ORG"), "a_b_c");
  EXPECT_EQ(mapped(rules, "b.c.d@ANY.ORG"), "cb.d");
  EXPECT_EQ(mapped(rules, "etl"), "etl");
}

TEST(AuthToLocal, OnlyTheMitMechanismLetsAPrincipalThrough) {
  EXPECT_FAILS(configuration, "no rule", mapped("DEFAULT", "etl@ANY.ORG"));
  EXPECT_FAILS(configuration, "no user name", mapped("RULE:[1:$1@$0]", "etl@ANY.ORG"));
  EXPECT_EQ(mapped("DEFAULT", "etl@ANY.ORG", "MIT"), "etl@ANY.ORG");
}

TEST(AuthToLocal, MalformedRulesAreNamed) {
  for (const char* rules : {"RULE", "RULE:[1:$1", "RULE:[1:$2]", "RULE:[1:$1](x", "default"}) {
    EXPECT_FAILS(configuration, "malformed", mapped(rules, "etl@HOME.ORG")) << rules;
  }
}

TEST(ServerPrincipal, OnlyAWholeSecondPartStandsForTheHost) {
  EXPECT_EQ(with_host("nn/_HOST@R", "NN1.Example"), "nn/nn1.example@R");
  EXPECT_EQ(with_host("nn/_HOSTS@R", "nn1"), "nn/_HOSTS@R");
  EXPECT_EQ(with_host("_HOST@R", "nn1"), "_HOST@R");
}

// The worked example of RFC 2831, section 4.
constexpr std::string_view challenge =
    R"(realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8)";

std::unique_ptr<SaslMechanism> example_client(std::vector<Protection> accepted) {
  return make_digest_md5({.user = "chris",
                          .password = "secret",
                          .uri = "imap/elwood.innosoft.com",
                          .accepted = std::move(accepted),
                          .nonce = "OA6MHXh6VqTrRk"});
}

TEST(DigestMd5, BothSidesProveThePassword) {
  const auto client = example_client({Protection::authentication});
  EXPECT_THAT(client->respond(challenge), HasSubstr("response=d388dad90d4bbd760a152321f2143af7"));
  for (const char* proof : {"", "rspauth=", "rspauth=ea40f60335c427b5527b84dbabcdfffe"}) {
    EXPECT_FAILS(authentication, "could not prove", client->respond(proof));
    EXPECT_FALSE(client->is_complete());
  }
  client->respond("rspauth=ea40f60335c427b5527b84dbabcdfffd");
  EXPECT_TRUE(client->is_complete());
}

TEST(DigestMd5, TheClientsFirstLevelWinsAndNoOtherIsTaken) {
  const auto client = example_client({Protection::integrity, Protection::privacy});
  EXPECT_FAILS(authentication, "offers the protection authentication", client->respond(challenge));
  EXPECT_THAT(client->respond(R"(nonce="n",qop="auth-conf,auth-int,auth",cipher="3des")"),
              testing::EndsWith("qop=auth-int"));
  EXPECT_FAILS(unsupported, "rc4",
               example_client({Protection::privacy})->respond("nonce=n,qop=auth-conf,cipher=rc4"));
}

TEST(TokenFile, KeepsEveryByteAndNoticesEveryCut) {
  std::mt19937 random(1);
  const auto text = [&] {
    std::string bytes(random() % 300, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  };
  Credentials written;
  for (const char* alias : {"a", "b"}) {
    written.tokens[alias] = {
        .identifier = text(), .password = text(), .kind = "K", .service = alias};
    written.secrets[alias] = text();
  }
  for (const auto format : {TokenFileFormat::writable, TokenFileFormat::protobuf}) {
    const std::string bytes = format_token_file(written, format);
    Credentials read;
    parse_token_file(bytes, read);
    EXPECT_EQ(read.secrets, written.secrets);
    EXPECT_EQ(read.tokens.at("b").identifier, written.tokens["b"].identifier);
    EXPECT_EQ(read.tokens.at("b").password, written.tokens["b"].password);
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_FALSE(attempt([&] { parse_token_file(bytes.substr(0, size), read); })) << size;
    }
  }
}

}  // namespace
}  // namespace howdah::hadoop
