#include "howdah/connection.h"

#include <gtest/gtest.h>

#include "connection/connections.h"
#include "howdah/doctor.h"
#include "store/batch_listing.h"
#include "support/scoped_variable.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

class SavedConnections : public ::testing::Test {
 protected:
  /// No test here contacts it.
  static constexpr const char* uri = "hdfs://127.0.0.1:8020";

  TempDir directory_;
  ScopedVariable file_{"HOWDAH_CONNECTIONS", directory_.path() + "/connections.yaml"};
  ScopedVariable conf_{"HADOOP_CONF_DIR", directory_.path()};
};

TEST_F(SavedConnections, EachHasItsOwnStoreAndUser) {
  add_connection({.name = "A", .uri = uri, .options = {{"user", "ann"}}});
  add_connection({.name = "b", .uri = uri, .options = {{"user", "bob"}}});
  const Client client({.fs = uri, .user = "own"});
  const auto at = [&](const char* path) {
    return client.connections().resolve(path, Intent::read);
  };

  EXPECT_EQ(at("a:x").url(), "A:/user/ann/x");
  EXPECT_EQ(at("b:x").url(), "b:/user/bob/x");
  EXPECT_EQ(at("x").path, "/user/own/x");
  EXPECT_EQ(at("a:/").store, at("A:/x").store);
  EXPECT_NE(at("a:/").store, at("b:/").store);
  EXPECT_NE(dynamic_cast<BatchListing*>(at("a:/").store.get()), nullptr);
}

TEST_F(SavedConnections, AClientKeepsOneAsItFirstFoundIt) {
  add_connection({.name = "a", .uri = uri, .options = {{"user", "ann"}}});
  const Client client;
  const Location before = client.connections().resolve("a:x", Intent::read);
  remove_connection("a");
  EXPECT_TRUE(list_connections().empty());
  EXPECT_EQ(client.connections().resolve("a:x", Intent::read).store, before.store);
}

TEST_F(SavedConnections, TheDoctorReportsABrokenOneAndDoesNotThrow) {
  add_connection({.name = "a", .uri = "hdfs://ns", .settings = {{"dfs.ha.namenodes.ns", "n"}}});
  Finding last;
  EXPECT_FALSE(doctor(Client(), {.path = "a:"}, [&](const Finding& each) { last = each; }));
  EXPECT_EQ(last.verdict, Verdict::failed);
  EXPECT_TRUE(last.message.contains("dfs.namenode.rpc-address.ns.n")) << last.message;
}

}  // namespace
}  // namespace howdah
