#include "base/environment.h"
#include "connection/connections.h"
#include "contract/store_contract.h"

namespace howdah {
namespace {

/// HOWDAH_PLACE, or else the user's home, on the cluster that HADOOP_CONF_DIR names.
Location connect() {
  Connections connections({.settings = {"dfs.blocksize=1m", "fs.permissions.umask-mode=022"}});
  // With any other intent, reads would leave the observers out.
  return connections.resolve(environment_variable("HOWDAH_PLACE").value_or("."), Intent::read);
}

INSTANTIATE_TEST_SUITE_P(Hdfs, StoreContract,
                         testing::Values(StoreTraits{.name = "hdfs",
                                                     .connect = connect,
                                                     .page_size = 50,  // The test clusters' limit.
                                                     .signed_name_order = true,
                                                     .has_replication = true,
                                                     .has_trash = true,
                                                     .has_web_urls = true}));

}  // namespace
}  // namespace howdah
