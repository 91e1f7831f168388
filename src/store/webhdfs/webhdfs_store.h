#pragma once

#include <memory>

#include "store/store.h"
#include "store/store_request.h"

namespace howdah {

/// For the schemes `webhdfs`, `swebhdfs` and `adl`. It contacts no server, and loads no module.
std::shared_ptr<Store> make_webhdfs_store(const StoreRequest& request);

}  // namespace howdah
