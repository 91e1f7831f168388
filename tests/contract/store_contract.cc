#include "contract/store_contract.h"

#include "base/random.h"

namespace howdah {

void StoreContract::SetUp() {
  const Location place = GetParam().connect();
  root = join_path(place.path, "howdah-contract-" + random_name());
  place.store->make_directories(root, 0777).get();
  store = place.store;
}

void StoreContract::TearDown() {
  if (store) store->remove(root, true).get();
}

}  // namespace howdah
