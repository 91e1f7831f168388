#pragma once

#include <memory>
#include <string>

#include "store/store.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// As `create_file`. The writer of a staged file also takes parts: they go up side by side as files
/// beside it, whose blocks the NameNode then joins.
std::unique_ptr<Writer> create_in_parts(std::shared_ptr<Site> site, const std::string& path,
                                        std::string url, CreateOptions options);

}  // namespace howdah::webhdfs
