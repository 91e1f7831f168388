#include <sys/stat.h>

#include "contract/store_contract.h"
#include "store/local/local_store.h"
#include "store/viewfs/view_store.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

Location connect() {
  static const TempDir dir;
  ::umask(022);
  return {.store = make_local_store(), .path = dir.path()};
}

Location connect_through_view() {
  return {.store = make_view_store(
              {.prefix = "viewfs://table", .mounts = {{.path = "/a/b", .target = connect()}}}),
          .path = "/a/b"};
}

StoreTraits traits(const char* name, Location (*way)()) {
  return {.name = name,
          .connect = way,
          .page_size = 1000,
          .names_hold_colons = true,
          .names_hold_any_bytes = true,
          .can_write_at = true};
}

INSTANTIATE_TEST_SUITE_P(Local, StoreContract, testing::Values(traits("local", connect)));
INSTANTIATE_TEST_SUITE_P(View, StoreContract,
                         testing::Values(traits("view", connect_through_view)));

}  // namespace
}  // namespace howdah
