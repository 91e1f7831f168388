#pragma once

#include <memory>

#include "store/store.h"
#include "store/store_request.h"

namespace howdah::azure {

/// A container, for the schemes wasb(s) and abfs(s). docs/azure.md has its settings.
std::shared_ptr<Store> make_store(const StoreRequest& request);

}  // namespace howdah::azure
