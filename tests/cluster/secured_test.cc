// What only a program can do on secured clusters. tests/test_googletest.py prepares them:
//
//   FIRST_CONF, SECOND_CONF  two clusters in two realms, under one nameservice name
//   FIRST_KDC, SECOND_KDC    the directories of their keytabs
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "base/environment.h"
#include "base/random.h"
#include "connection/connections.h"
#include "howdah/write.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

std::string variable(const std::string& name) { return environment_variable(name).value_or(""); }

Client client_of(const std::string& cluster, const std::string& user) {
  const std::string realm = cluster == "FIRST" ? "SECURE.TEST" : "SECURE-HA.TEST";
  // With no connection kept, each step authenticates anew.
  return Client(
      {.conf = variable(cluster + "_CONF"),
       .settings = {"ipc.client.connection.maxidletime=1", "dfs.client.socketcache.capacity=0"},
       .principal = user + "@" + realm,
       .keytab = variable(cluster + "_KDC") + "/" + user + ".keytab"});
}

Location locate(const Client& client, const std::string& path) {
  return client.connections().resolve(path, Intent::remove);
}

std::string content_of(Reader& reader) {
  std::string content(reader.size(), '\0');
  reader.read(0, content);
  return content;
}

/// Writes files that say who wrote them, and checks that the cluster agrees.
void work_as(const Client& client, const std::string& user, const std::string& directory) {
  for (int round = 0; round < 5; ++round) {
    const std::string path = fmt::format("{}/{}", directory, round);
    write(client, {.path = path, .mode = WriteMode::create}, user);
    const Location file = locate(client, path);
    EXPECT_EQ(file.store->stat(file.path).get().owner, user);
    EXPECT_EQ(content_of(*file.store->open(file.path)), user);
  }
  const Location top = locate(client, directory);
  top.store->remove(top.path, true).get();
}

TEST(Secured, TwoUsersWorkOnTwoClustersOfOneName) {
  const std::string directory = "hdfs://twin/tmp/" + random_name();
  auto first = std::async(std::launch::async, work_as, client_of("FIRST", "etl"), "etl", directory);
  work_as(client_of("SECOND", "analyst"), "analyst", directory);
  first.get();
}

TEST(Secured, TwoUsersWorkOnOneCluster) {
  const std::string directory = random_name();  // Relative, so each has it in their own home.
  auto first = std::async(std::launch::async, work_as, client_of("FIRST", "etl"), "etl", directory);
  work_as(client_of("FIRST", "analyst"), "analyst", directory);
  first.get();
}

TEST(Secured, AChildOfForkKeepsTheLogin) {
  const Client client = client_of("FIRST", "etl");
  work_as(client, "etl", random_name());
  const pid_t child = ::fork();
  if (child == 0) {
    const bool worked = attempt([&] { work_as(client, "etl", random_name()); }).has_value();
    ::_exit(worked && !HasFailure() ? 0 : 1);
  }
  work_as(client, "etl", random_name());
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Secured, AReaderOutlivesItsBlockTokens) {
  std::vector<std::pair<Location, std::unique_ptr<Reader>>> files;
  for (const char* cluster : {"FIRST", "SECOND"}) {
    const Client client = client_of(cluster, "etl");
    const std::string path = write(client, {.path = random_name()}, "content").target;
    const Location file = locate(client, path);
    files.emplace_back(file, file.store->open(file.path));
  }
  sleep_for(2500ms);  // They last two seconds.
  for (const auto& [file, reader] : files) {
    EXPECT_EQ(content_of(*reader), "content");
    file.store->remove(file.path, false).get();
  }
}

}  // namespace
}  // namespace howdah
