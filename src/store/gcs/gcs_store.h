#pragma once

#include <memory>

#include "store/store.h"
#include "store/store_request.h"

namespace howdah::gcs {

/// A bucket, for the scheme gs. docs/gcs.md has its settings.
std::shared_ptr<Store> make_store(const StoreRequest& request);

}  // namespace howdah::gcs
