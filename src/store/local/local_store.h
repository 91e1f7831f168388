#pragma once

#include <memory>

#include "store/store.h"

namespace howdah {

/// This machine's files, in the order of their names' unsigned bytes. New directories, renames
/// and commits are on disk when they return. Devices and pipes are listed as files and can be
/// appended to, but not opened for reading.
std::shared_ptr<Store> make_local_store();

/// Whether this is such a store itself. A view of one is not.
bool is_local(const Store& store);

}  // namespace howdah
