#pragma once

#include <string>

#include "store/flat_listing.h"
#include "store/object/session.h"

namespace howdah::object {

/// The first page of the directory `key`, in the order of the names; it blocks. With `flat`, small
/// subdirectories come along. A key that is no path is an error after the last page.
DeepPage first_page(Session& session, const std::string& key, bool flat);

}  // namespace howdah::object
