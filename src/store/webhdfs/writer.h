#pragma once

#include <memory>
#include <string>

#include "store/store.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

// As Store::create and Store::append. `url` is for the writer's errors.

std::unique_ptr<Writer> create_file(std::shared_ptr<Site> site, const std::string& path,
                                    std::string url, CreateOptions options);

std::unique_ptr<Writer> append_to_file(std::shared_ptr<Site> site, const std::string& path,
                                       std::string url);

}  // namespace howdah::webhdfs
