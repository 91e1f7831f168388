#pragma once

#include <memory>

#include "store/object/bucket.h"
#include "store/s3/settings.h"

namespace howdah::s3 {

/// Throws if there are no credentials. It sends nothing to the bucket.
std::unique_ptr<object::Bucket> open_bucket(const Settings& settings);

}  // namespace howdah::s3
