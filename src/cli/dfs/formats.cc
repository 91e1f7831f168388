#include "cli/dfs/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace howdah::cli::dfs {

std::string format_size(std::int64_t size, bool for_people) {
  constexpr std::string_view units = " KMGTPE";
  const std::uint64_t amount = size < 0 ? -static_cast<std::uint64_t>(size) : size;
  if (!for_people || amount < 1024) return std::to_string(size);
  const std::string_view sign = size < 0 ? "-" : "";
  unsigned power = (std::bit_width(amount) - 1) / 10;
  const std::uint64_t unit = std::uint64_t{1} << (10 * power);
  if (amount % unit == 0) return fmt::format("{}{} {}", sign, amount / unit, units[power]);
  // Halves go up.
  std::uint64_t tenths = (amount / unit * 10) + (((amount % unit * 10) + (unit / 2)) / unit);
  if (tenths == 10240) {
    tenths = 10;
    ++power;
  }
  return fmt::format("{}{}.{} {}", sign, tenths / 10, tenths % 10, units[power]);
}

std::string format_table(const std::vector<std::vector<std::string>>& rows, std::size_t first_right,
                         std::size_t end_right) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_right = i >= first_right && i < end_right;
      const bool is_last = i + 1 == row.size();
      const std::size_t padding = widths[i] - row[i].size();
      text.append(is_right ? padding : 0, ' ').append(row[i]);
      text.append(is_right || is_last ? 0 : padding, ' ').append(is_last ? "\n" : "  ");
    }
  }
  return text;
}

}  // namespace howdah::cli::dfs
