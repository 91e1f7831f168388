#pragma once

#include <memory>
#include <string>

#include "store/reader.h"

namespace howdah::local {

/// See Store::open. What has no length, such as a pipe or a device, is `unsupported`. Reading
/// past the end of a file that was cut short meanwhile is `changed`.
std::unique_ptr<Reader> open_reader(const std::string& path);

}  // namespace howdah::local
