#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace howdah {

/// Reads "500K", "20MB" or "1.5GiB", each a power of 1024. None without a unit: a bare number could
/// mean bytes or, as in DistCp, megabytes.
std::optional<std::uint64_t> parse_size(std::string_view text);

/// A bar of `width` columns for a terminal, filled as far as `part` goes into `whole`.
std::string share_bar(std::uint64_t part, std::uint64_t whole, std::size_t width = 20);

}  // namespace howdah
