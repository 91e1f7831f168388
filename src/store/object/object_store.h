#pragma once

#include <functional>
#include <memory>

#include "store/object/bucket.h"
#include "store/store.h"
#include "store/store_request.h"

namespace howdah::object {

/// Loads the module and makes its Bucket, or throws. It is called when a path is first used, and
/// again in a child of `fork`.
using Connect = std::function<std::unique_ptr<Bucket>()>;

/// A bucket as a tree of files. docs/stores.md has the rules and the settings.
std::shared_ptr<Store> make_object_store(const StoreRequest& request, Connect connect);

}  // namespace howdah::object
