#pragma once

#include <string>

#include "store/s3/client.h"

namespace howdah::s3 {

/// The headers that give a new object what the one at `key` has: its content's description, its
/// metadata, tags, storage class and encryption. An append is a new object, which would lose them.
/// Throws cloud::Failed.
Fields properties_of(Client& client, const std::string& key);

}  // namespace howdah::s3
