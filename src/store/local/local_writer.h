#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "store/store.h"

namespace howdah::local {

/// See Store::create.
std::unique_ptr<Writer> create_writer(const std::string& path, CreateOptions options);

/// See BatchCommit::commit_several.
std::vector<Result<void>> commit_several(std::span<Writer* const> files);

/// See Store::append. A writer holds its file with flock, which ends with its process. A named
/// pipe is opened once it has a reader.
std::unique_ptr<Writer> append_writer(const std::string& path);

/// See Store::is_device.
bool is_device(const std::string& path);

}  // namespace howdah::local
