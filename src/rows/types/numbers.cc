#include "rows/types/numbers.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/text.h"
#include "rows/types/digits.h"

namespace howdah::rows {
namespace {

/// The most digits that always fit 63 bits.
constexpr unsigned short_digits = 18;

/// Takes a sign off `text`, and returns whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

/// A number as its digits, with no zero at either end, times 10 to the `exponent`.
struct Scientific {
  bool negative = false;
  std::string digits;
  std::int64_t exponent = 0;

  [[nodiscard]] bool fits(unsigned precision, unsigned scale) const {
    const std::int64_t zeros = exponent + scale;
    return digits.empty() || (zeros >= 0 && std::ssize(digits) + zeros <= precision);
  }
};

std::optional<Scientific> parse_scientific(std::string_view text) {
  Scientific number{.negative = take_sign(text)};
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const bool negative = take_sign(power);
    std::uint32_t size = 0;
    const auto [end, error] = std::from_chars(power.begin(), power.end(), size);
    if (error != std::errc() || end != power.end()) return std::nullopt;
    number.exponent = negative ? -std::int64_t{size} : std::int64_t{size};
    text = text.substr(0, mark);
  }
  std::string& digits = number.digits = text;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    number.exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  digits.erase(0, digits.find_first_not_of('0'));
  for (; digits.ends_with('0'); digits.pop_back()) ++number.exponent;
  return number;
}

[[gnu::noinline]] std::optional<Int128> parse_any_decimal(std::string_view text, unsigned precision,
                                                          unsigned scale) {
  const std::optional<Scientific> number = parse_scientific(text);
  if (!number || !number->fits(precision, scale)) return std::nullopt;
  Int128 value = 0;
  for (const char digit : number->digits) value = (value * 10) + digit_value(digit);
  for (std::int64_t zeros = number->exponent + scale; value != 0 && zeros > 0; --zeros) value *= 10;
  return number->negative ? -value : value;
}

/// Adds the digits at `next` to `value`, and returns where they end.
const char* take_digits(const char* next, const char* end, std::uint64_t& value) {
  for (; next != end && digit_value(*next) <= 9; ++next) value = (value * 10) + digit_value(*next);
  return next;
}

Int128 power_of_ten(unsigned exponent) {
  static constexpr auto powers = [] {
    std::array<Int128, max_int128_digits + 1> all{1};
    for (std::size_t i = 1; i < all.size(); ++i) all[i] = all[i - 1] * 10;
    return all;
  }();
  return powers[exponent];
}

unsigned count_digits(std::uint64_t value) {
  // 1233 / 4096 is just under log10(2), so this is the count or one less.
  const unsigned least = (static_cast<unsigned>(std::bit_width(value | 1U)) * 1233) >> 12U;
  return least + static_cast<unsigned>((value | 1U) >= powers_of_ten[least]);
}

/// Writes a minus if `value` needs one, and returns its magnitude.
std::uint64_t write_sign(std::int64_t value, char*& out) {
  *out = '-';
  out += static_cast<int>(value < 0);
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

/// Puts a point before the last `scale` of the digits that end at `end`, and returns the new end.
char* insert_point(char* end, unsigned scale) {
  if (scale == 0) return end;
  char* const point = end - scale;
  for (char* digit = end; digit != point; --digit) *digit = digit[-1];
  *point = '.';
  return end + 1;
}

/// Long division of the bytes by ten, once for each digit.
char* write_long_decimal(std::string_view bytes, unsigned scale, char* out) {
  std::vector<std::uint8_t> number(bytes.begin(), bytes.end());
  if (number.front() >= 0x80) {
    *out++ = '-';
    for (std::uint8_t& byte : number) byte = ~byte;
    for (std::size_t at = number.size(); at > 0; --at) {
      if (++number[at - 1] != 0) break;
    }
  }
  char* end = out;
  for (auto first = number.begin(); first != number.end() || end <= out + scale;) {
    unsigned rest = 0;
    for (auto byte = first; byte != number.end(); ++byte) {
      rest = (rest << 8U) | *byte;
      *byte = rest / 10;
      rest %= 10;
    }
    *end++ = static_cast<char>('0' + rest);
    while (first != number.end() && *first == 0) ++first;
  }
  std::reverse(out, end);
  return insert_point(end, scale);
}

template <class Float>
char* write_any_float(Float value, char* out) {
  if (std::isfinite(value)) {
    // Given a bare pointer, GCC 14 warns of a path in fmt on which it is null.
    std::array<char, max_value_text> text{};
    const char* const end = fmt::format_to(text.data(), FMT_COMPILE("{}"), value);
    std::memcpy(out, text.data(), text.size());
    return out + (end - text.data());
  }
  const std::string_view name = std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
  return out + name.copy(out, name.size());
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  static constexpr std::array<std::string_view, 12> words{"false", "true", "f", "t", "0",   "1",
                                                          "no",    "yes",  "n", "y", "off", "on"};
  const auto* word = std::ranges::find(words, text);
  if (word == words.end()) word = std::ranges::find(words, to_lower(text));
  if (word == words.end()) return std::nullopt;
  return (word - words.begin()) % 2 == 1;
}

std::optional<Int128> parse_decimal(std::string_view text, unsigned precision, unsigned scale) {
  const bool negative = text.starts_with('-');
  const char* const start = text.begin() + static_cast<int>(negative);
  std::uint64_t digits = 0;
  const char* next = take_digits(start, text.end(), digits);
  const auto whole = static_cast<std::size_t>(next - start);
  std::size_t fraction = 0;
  if (next != text.end() && *next == '.') {
    const char* const first = next + 1;
    next = take_digits(first, text.end(), digits);
    fraction = next - first;
  }
  const bool is_usual = next == text.end() && whole > 0 && whole + fraction <= short_digits + 1 &&
                        fraction <= scale && whole + scale <= precision;
  if (!is_usual) return parse_any_decimal(text, precision, scale);
  const Int128 value = digits * power_of_ten(scale - fraction);
  return negative ? -value : value;
}

bool fits_decimal(std::string_view text, unsigned precision, unsigned scale) {
  if (const std::optional<Scientific> number = parse_scientific(text)) {
    return precision == 0 || number->fits(precision, scale);
  }
  return text == "NaN" || (precision == 0 && (text == "Infinity" || text == "-Infinity"));
}

template <class Float>
std::optional<Float> parse_float(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Float value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || text.ends_with(')')) return std::nullopt;
  return value;
}
template std::optional<float> parse_float(std::string_view);
template std::optional<double> parse_float(std::string_view);

std::optional<std::size_t> parse_binary(std::string_view text, char* out) {
  static constexpr auto values = [] {
    std::array<std::uint8_t, 256> table{};
    table.fill(0xff);
    for (std::uint8_t i = 0; i < 16; ++i) {
      table["0123456789abcdef"[i]] = table["0123456789ABCDEF"[i]] = i;
    }
    return table;
  }();
  if (!text.starts_with("\\x") || text.size() % 2 != 0) return std::nullopt;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    const unsigned high = values[static_cast<unsigned char>(text[at])];
    const unsigned low = values[static_cast<unsigned char>(text[at + 1])];
    if ((high | low) > 0xf) return std::nullopt;
    *out++ = static_cast<char>((high << 4U) | low);
  }
  return (text.size() / 2) - 1;
}

char* write_integer(std::int64_t value, char* out) {
  const std::uint64_t magnitude = write_sign(value, out);
  return write_unsigned(magnitude, out);
}

char* write_unsigned(std::uint64_t value, char* out) {
  return write_digits(value, count_digits(value), out);
}

char* write_float(float value, char* out) { return write_any_float(value, out); }
char* write_float(double value, char* out) { return write_any_float(value, out); }

char* write_decimal(std::int64_t value, unsigned scale, char* out) {
  const std::uint64_t magnitude = write_sign(value, out);
  const unsigned count = std::max(count_digits(magnitude), scale + 1);
  return insert_point(write_digits(magnitude, count, out), scale);
}

char* write_decimal(std::string_view bytes, unsigned scale, char* out) {
  if (bytes.size() > sizeof(Int128)) return write_long_decimal(bytes, scale, out);
  const bool negative = !bytes.empty() && static_cast<unsigned char>(bytes.front()) >= 0x80;
  Uint128 bits = negative ? ~Uint128{0} : 0;
  for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
  if (const auto small = static_cast<std::int64_t>(bits); small == static_cast<Int128>(bits)) {
    return write_decimal(small, scale, out);
  }
  if (negative) *out++ = '-';
  const Uint128 magnitude = negative ? 0 - bits : bits;
  constexpr unsigned low_digits = short_digits + 1;
  const auto high = static_cast<std::uint64_t>(magnitude / powers_of_ten[low_digits]);
  const auto low = static_cast<std::uint64_t>(magnitude % powers_of_ten[low_digits]);
  const unsigned count = std::max(low_digits + (high > 0 ? count_digits(high) : 0), scale + 1);
  out = write_digits(high, count - low_digits, out);
  return insert_point(write_digits(low, low_digits, out), scale);
}

char* write_hex(std::string_view bytes, char* out) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = digits[static_cast<unsigned char>(byte) >> 4U];
    *out++ = digits[static_cast<unsigned char>(byte) & 0xfU];
  }
  return out;
}

}  // namespace howdah::rows
