#include <sys/stat.h>

#include "contract/store_contract.h"
#include "store/local/local_store.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

Location connect() {
  static const TempDir dir;
  ::umask(022);
  return {.store = make_local_store(), .path = dir.path()};
}

INSTANTIATE_TEST_SUITE_P(Local, StoreContract,
                         testing::Values(StoreTraits{.name = "local",
                                                     .connect = connect,
                                                     .page_size = 1000,
                                                     .names_hold_colons = true,
                                                     .names_hold_any_bytes = true,
                                                     .can_write_at = true}));

}  // namespace
}  // namespace howdah
