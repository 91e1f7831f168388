#pragma once

#include <memory>

#include "store/store.h"
#include "store/store_request.h"

namespace howdah {

/// For the schemes s3, s3a and oss. docs/stores.md lists the settings.
std::shared_ptr<Store> make_s3_store(const StoreRequest& request);

}  // namespace howdah
