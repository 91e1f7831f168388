// The few operations on digits that numbers and times share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace howdah::rows {

inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Above 9 for what is not a digit.
inline unsigned digit_value(char character) {
  return static_cast<unsigned char>(character) - unsigned{'0'};
}

/// Writes a number below 100 as two digits, and returns their end.
inline char* write_two_digits(std::size_t number, char* out) {
  static constexpr auto pairs = [] {
    std::array<char, 200> digits{};
    for (std::size_t i = 0; i < 100; ++i) {
      digits[2 * i] = static_cast<char>('0' + (i / 10));
      digits[(2 * i) + 1] = static_cast<char>('0' + (i % 10));
    }
    return digits;
  }();
  std::memcpy(out, &pairs[2 * number], 2);
  return out + 2;
}

/// Writes the last `count` digits of `number`, with zeros in front, and returns their end.
inline char* write_digits(std::uint64_t number, unsigned count, char* out) {
  unsigned left = count;
  for (; left >= 2; left -= 2, number /= 100) write_two_digits(number % 100, out + left - 2);
  if (left == 1) *out = static_cast<char>('0' + (number % 10));
  return out + count;
}

}  // namespace howdah::rows
