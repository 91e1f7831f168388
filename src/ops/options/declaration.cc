#include "ops/options/declaration.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace howdah {

bool parse_flag(std::string_view text) { return parse_choice(text, {"false", "true"}) == 1; }

std::uint64_t parse_number(std::string_view text, std::uint64_t minimum, std::uint64_t maximum) {
  std::uint64_t number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  if (problem == std::errc::invalid_argument || end != text.end() ||
      (problem == std::errc() && number < minimum)) {
    fail(ErrorCode::usage, "'{}' is not a whole number of {} or more", text, minimum);
  }
  if (problem != std::errc() || number > maximum) {
    fail(ErrorCode::usage, "{} is more than the limit of {}", text, maximum);
  }
  return number;
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, to_lower(text), to_lower);
  if (found == choices.end()) {
    fail(ErrorCode::usage, "'{}' is not one of {}", text, fmt::join(choices, ", "));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace howdah
