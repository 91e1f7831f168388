#pragma once

#include <memory>
#include <string>

#include "store/reader.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// Takes a small file that was just listed in one reply, which is one version of it whatever
/// happens to its name. That needs two requests and not four. Null unless the file is small, closed
/// and as long as its entry says.
std::unique_ptr<Reader> fetch_small_file(Service& service, const std::string& path,
                                         const Entry& entry);

}  // namespace howdah::webhdfs
