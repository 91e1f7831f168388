#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace howdah {

/// Makes a new file.
void put_file(Store& store, const std::string& path, std::string_view content);

std::string read_file(Store& store, const std::string& path);

/// The names on all pages of a directory, in the store's order.
std::vector<std::string> names_in(Store& store, const std::string& path);

/// Bytes without a pattern; the same for the same `seed`.
std::string noise(std::size_t size, unsigned seed = 1);

}  // namespace howdah
