#include "connection/connections.h"
#include "contract/store_contract.h"
#include "erasure/given.h"

namespace howdah {
namespace {

/// Blocks are so small that the suite's files have several groups.
Location connect() {
  Connections connections({.settings = {"dfs.blocksize=256k", "fs.permissions.umask-mode=022"}});
  return connections.resolve(given("url"), Intent::remove);
}

INSTANTIATE_TEST_SUITE_P(Striped, StoreContract,
                         testing::Values(StoreTraits{.name = "striped",
                                                     .connect = connect,
                                                     .page_size = 50,
                                                     .signed_name_order = true,
                                                     .has_replication = true,
                                                     .has_trash = true,
                                                     .has_web_urls = true,
                                                     .erasure_coded = true}));

}  // namespace
}  // namespace howdah
