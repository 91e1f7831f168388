// The stores that are reached by a scheme of their own. A new one adds a line to schemes.cc.
#pragma once

#include <memory>
#include <string_view>

#include "store/store.h"
#include "store/store_request.h"

namespace howdah {

struct Scheme {
  std::string_view name;
  std::shared_ptr<Store> (*make_store)(const StoreRequest& request) = nullptr;
  /// For a scheme with short forms: gives the full `authority`, for which it may take parts off the
  /// start of `path`, or throws. Without it, an empty authority is that of fs.defaultFS.
  void (*complete)(std::string_view scheme, std::string& authority, std::string& path,
                   const hadoop::Configuration& configuration, bool use_environment) = nullptr;
};

/// Null for "file", "viewfs" and whatever is unknown.
const Scheme* find_scheme(std::string_view name);

/// Whether URIs of this scheme name a store that is not the local disk.
bool is_remote_scheme(std::string_view name);

/// Throws for a scheme that has no store. `source` starts the message.
[[noreturn]] void refuse_scheme(std::string_view scheme, std::string_view source);

}  // namespace howdah
