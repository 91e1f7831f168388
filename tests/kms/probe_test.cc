// Run by test_kms.py on a secured cluster with a KMS, as a user who may use no key.
#include <gtest/gtest.h>

#include "connection/cluster_settings.h"
#include "hadoop/kms/kms_client.h"
#include "support/errors.h"

namespace howdah::hadoop {
namespace {

void probe(const ClientOptions& options) {
  const Configuration configuration = load_configuration(options, Ambient::used);
  KmsClient kms(
      KeyProvider::parse(configuration.get("hadoop.security.key.provider.path").value_or("")),
      {.identity = choose_identity(options, configuration, Ambient::used),
       .timeout = std::chrono::seconds(60)});
  kms.probe(0);
}

TEST(KmsProbe, NeedsOnlyALogin) { EXPECT_NO_THROW(probe({})); }

TEST(KmsProbe, FailsWithoutALogin) {
  EXPECT_TRUE(fails_with(ErrorCode::authentication, "secured with Kerberos",
                         [] { probe({.settings = {"hadoop.security.authentication=simple"}}); }));
}

TEST(KmsProbe, FailsWhereTheUserMayNotActForAnother) {
  EXPECT_TRUE(fails_with(ErrorCode::authentication, "hadoop.kms.proxyuser",
                         [] { probe({.proxy_user = "etl"}); }));
}

}  // namespace
}  // namespace howdah::hadoop
