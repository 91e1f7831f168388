// Removing and renaming, as Store has them. The servers keep no record of the calls they have
// served, so after a lost reply the tree is looked at, and nothing is sent again.
#pragma once

#include <string>

#include "store/store.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

void remove(Service& service, const std::string& path, bool recursive);

void rename(Service& service, const std::string& from, const std::string& to,
            RenameOptions options);

/// Whether `happened()` shows, within a moment, that a change whose reply was lost has been made.
/// That it has not can never be known: the request may still be on its way.
bool is_settled(const std::function<bool()>& happened);

}  // namespace howdah::webhdfs
