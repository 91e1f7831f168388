// Numbers, rights and tables as Hadoop's shell prints them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::cli::dfs {

/// Plain, or for people as "1.5 K".
std::string format_size(std::int64_t size, bool for_people);

/// Columns two spaces apart. Those from `first_right` on, if any, are set to the right, up to
/// `end_right`.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::size_t first_right = 0, std::size_t end_right = 0);

}  // namespace howdah::cli::dfs
