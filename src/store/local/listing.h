#pragma once

#include <string>
#include <string_view>

#include "store/local/sorted_names.h"
#include "store/store.h"

namespace howdah::local {

/// See Store::stat.
Entry stat_entry(const std::string& path);

/// See Store::list. No descriptor stays open between pages.
Page first_page(const std::string& path);

/// The names in a directory that has just been opened. `path` is for errors.
SortedNames read_names(int directory, std::string_view path);

}  // namespace howdah::local
