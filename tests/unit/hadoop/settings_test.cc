#include "hadoop/client/settings.h"

#include <gtest/gtest.h>

#include "support/errors.h"

namespace howdah::hadoop {
namespace {

using testing::ElementsAre;
using Pairs = std::vector<std::pair<std::string, std::string>>;

Settings settings_for(std::string_view authority, const Pairs& pairs) {
  Configuration configuration;
  for (const auto& [key, value] : pairs) configuration.set(key, value, "test");
  return read_settings(configuration, authority, {.user = "me"});
}

std::vector<std::string> servers_for(std::string_view authority, const Pairs& pairs) {
  std::vector<std::string> servers;
  for (const auto& namenode : settings_for(authority, pairs).namenodes) {
    servers.push_back(namenode.rpc.text() + " " + namenode.web);
  }
  return servers;
}

Pairs federation() {
  return {{"dfs.nameservices", "a,b,c"},
          {"dfs.ha.namenodes.a", "one, two,three"},
          {"dfs.namenode.rpc-address.a.one", "a1:1"},
          {"dfs.namenode.rpc-address.a.two", "a2"},
          {"dfs.namenode.rpc-address.a.three", "[::1]:3"},
          {"dfs.namenode.http-address.a.one", "web1:50070"},
          {"dfs.namenode.http-address.a.two", "0.0.0.0:50071"},
          {"dfs.ha.namenodes.b", "one"},
          {"dfs.namenode.rpc-address.b.one", "b1:1"},
          {"dfs.namenode.rpc-address.c", "c1:9"}};
}

TEST(Nameservice, HasOnlyItsOwnNameNodes) {
  EXPECT_THAT(servers_for("a", federation()),
              ElementsAre("a1:1 http://web1:50070", "a2:8020 http://a2:50071",
                          "[::1]:3 http://[::1]:9870"));
  EXPECT_THAT(servers_for("b", federation()), ElementsAre("b1:1 http://b1:9870"));
  EXPECT_THAT(servers_for("c", federation()), ElementsAre("c1:9 http://c1:9870"));
  EXPECT_THAT(servers_for("a1:1", federation()), ElementsAre("a1:1 http://a1:9870"));
  EXPECT_THAT(servers_for("elsewhere", federation()),
              ElementsAre("elsewhere:8020 http://elsewhere:9870"));
}

TEST(Nameservice, NamesWhatIsMissing) {
  EXPECT_FAILS(configuration, "dfs.namenode.rpc-address.a.x is not set",
               settings_for("a", {{"dfs.ha.namenodes.a", "x"}}));
  EXPECT_FAILS(configuration, "dfs.ha.namenodes.a is not set",
               settings_for("a", {{"dfs.client.failover.proxy.provider.a", "Some.Class"}}));
  EXPECT_FAILS(configuration, "leave out the port", settings_for("a:9000", federation()));
  for (const char* authority : {"h:", "h:x", "h:70000", ":1", "[::1", "[::1]x"}) {
    EXPECT_FAILS(configuration, "is not host:port", settings_for(authority, {}));
  }
}

TEST(Settings, RefuseValuesOutOfRange) {
  EXPECT_FAILS(configuration, "dfs.replication is 0",
               settings_for("h", {{"dfs.replication", "0"}}));
  EXPECT_FAILS(configuration, "use CRC32C", settings_for("h", {{"dfs.checksum.type", "MD5"}}));
}

TEST(Settings, LeaveNoWaitWithoutAnEnd) {
  const Settings settings =
      settings_for("h", {{"ipc.client.rpc-timeout.ms", "0"}, {"dfs.client.socket-timeout", "0"}});
  EXPECT_EQ(settings.rpc.connection.call_timeout, std::chrono::minutes(2));
  EXPECT_EQ(settings.datanodes.timeout, std::chrono::minutes(1));
}

}  // namespace
}  // namespace howdah::hadoop
