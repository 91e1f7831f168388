#include "base/size.h"

#include <charconv>
#include <cmath>
#include <string>

#include "base/text.h"

namespace howdah {

std::optional<std::uint64_t> parse_size(std::string_view text) {
  double number = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string unit = to_lower(trim({end, text.end()}));
  const std::size_t power =
      unit.empty() ? std::string_view::npos : std::string_view("kmg").find(unit.front());
  const bool is_unit = power != std::string_view::npos &&
                       (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  if (!is_unit || !std::isfinite(number) || number < 0.001 || number > 1e6) return std::nullopt;
  return static_cast<std::uint64_t>(std::ldexp(number, 10 * static_cast<int>(power + 1)));
}

std::string share_bar(std::uint64_t part, std::uint64_t whole, std::size_t width) {
  const double share = part == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  const auto filled = static_cast<std::size_t>(std::lround(share * static_cast<double>(width)));
  std::string text;
  for (std::size_t i = 0; i < width; ++i) text += i < filled ? "█" : "·";
  return text;
}

}  // namespace howdah
