#include "hadoop/conf/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/number_in.h"
#include "base/text.h"

namespace howdah::hadoop {
namespace {

template <class Number, class... Base>
std::optional<Number> number(std::string_view text, Base... base) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return number_in<Number>(text, base...);
}

std::optional<std::int64_t> scaled(std::string_view digits, std::int64_t factor) {
  std::optional<std::int64_t> value = number<std::int64_t>(digits);
  if (value && __builtin_mul_overflow(*value, factor, &*value)) return std::nullopt;
  return value;
}

/// The union of `bits[i]` for each of `text`'s letters that is `letters[i]`.
std::optional<unsigned> bits_of(std::string_view text, std::string_view letters,
                                std::array<unsigned, 4> bits) {
  unsigned all = 0;
  for (const char letter : text) {
    if (!letters.contains(letter)) return std::nullopt;
    all |= bits.at(letters.find(letter));
  }
  return all;
}

/// As in Java, each clause starts from no permissions and replaces earlier ones for its people.
std::optional<std::uint16_t> symbolic_umask(std::string_view text) {
  unsigned kept = 0;
  for (std::string_view clause : split(text, ',')) {
    clause = trim(clause);
    if (clause.empty()) continue;
    const std::size_t first = clause.find_first_of("+-=");
    if (first == std::string_view::npos) return std::nullopt;
    const std::size_t end = std::min(clause.find_first_not_of("+-=", first), clause.size());
    const auto named = bits_of(clause.substr(0, first), "ugoa", {0700, 0070, 0007, 0});
    const auto rights = bits_of(clause.substr(end), "rwx", {0444, 0222, 0111});
    if (!named || !rights) return std::nullopt;
    const unsigned people = *named == 0 ? 0777 : *named;
    kept = (kept & ~people) | (clause[end - 1] == '-' ? 0 : *rights & people);
  }
  return ~kept & 0777U;
}

}  // namespace

std::optional<std::int64_t> integer_value(std::string_view text) {
  std::string digits = to_lower(text);
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.compare(sign, 2, "0x") != 0) return number<std::int64_t>(digits);
  return number<std::int64_t>(digits.erase(sign, 2), 16);
}

std::optional<double> real_value(std::string_view text) {
  // Java takes its own literals, and Hadoop's defaults are written like "0.75f".
  if (!text.empty() && std::string_view("fFdD").contains(text.back())) text.remove_suffix(1);
  const std::optional<double> value = number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> size_value(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::size_t power = std::string_view("kmgtpe").find(to_lower(text).back());
  if (power == std::string_view::npos) return scaled(text, 1);
  return scaled(text.substr(0, text.size() - 1), std::int64_t{1} << (10 * (power + 1)));
}

std::optional<std::chrono::milliseconds> duration_value(std::string_view text,
                                                        std::chrono::milliseconds unit) {
  struct Unit {
    std::string_view suffix;
    std::int64_t factor = 1;
    std::int64_t divisor = 1;
  };
  const std::array<Unit, 8> units{{{.suffix = "ns", .divisor = 1'000'000},
                                   {.suffix = "us", .divisor = 1000},
                                   {.suffix = "ms"},
                                   {.suffix = "s", .factor = 1000},
                                   {.suffix = "m", .factor = 60'000},
                                   {.suffix = "h", .factor = 3'600'000},
                                   {.suffix = "d", .factor = 86'400'000},
                                   {.suffix = "", .factor = unit.count()}}};
  const std::string lower = to_lower(text);
  const Unit& found =
      *std::ranges::find_if(units, [&](const Unit& each) { return lower.ends_with(each.suffix); });
  text.remove_suffix(found.suffix.size());
  return scaled(text, found.factor).transform([&](std::int64_t count) {
    return std::chrono::milliseconds(count / found.divisor);
  });
}

std::optional<std::uint16_t> umask_value(std::string_view text) {
  if (text.empty() || text.starts_with(',')) return std::nullopt;
  const auto octal = number<std::uint16_t>(text, 8);
  if (!octal) return symbolic_umask(text);
  // Java refuses "22": an older key took it as decimal.
  const std::size_t digits = text.size() - (text.starts_with('+') ? 1 : 0);
  return digits >= 3 && *octal <= 0777 ? octal : std::nullopt;
}

}  // namespace howdah::hadoop
