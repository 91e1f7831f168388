// Numbers, booleans and bytes, from text and to text, in the forms of rows/column_type.h.
//
// A `parse` function gives nothing for text that is not a value or that would lose a digit. A
// `write` function puts at most `max_value_text` bytes at `out`, unless it says otherwise, and
// returns their end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::rows {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr std::size_t max_value_text = 48;
/// The most digits that always fit an Int128.
inline constexpr unsigned max_int128_digits = 38;

/// true, t, yes, y, on or 1, and their opposites, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

/// The number times 10 to the `scale`, if that is whole and has at most `precision` digits, which
/// is at most `max_int128_digits`. It may have a sign and an exponent.
std::optional<Int128> parse_decimal(std::string_view text, unsigned precision, unsigned scale);

/// Whether `parse_decimal` would take it, were there no bound on `precision`. With a precision of 0
/// any number fits, and so does infinity. NaN always does.
bool fits_decimal(std::string_view text, unsigned precision, unsigned scale);

/// The nearest value, unless the number is too large or too small to have one.
template <class Float>
std::optional<Float> parse_float(std::string_view text);

/// Reads \x00ff into `out`, which has room for half the text, and gives the number of bytes.
std::optional<std::size_t> parse_binary(std::string_view text, char* out);

char* write_integer(std::int64_t value, char* out);
char* write_unsigned(std::uint64_t value, char* out);
char* write_float(float value, char* out);
char* write_float(double value, char* out);
/// `value` divided by 10 to the `scale`. It takes up to `scale` bytes more.
char* write_decimal(std::int64_t value, unsigned scale, char* out);
/// The same for two's complement of any length, high byte first. It takes 3 more for each byte.
char* write_decimal(std::string_view bytes, unsigned scale, char* out);
/// Two digits for each byte.
char* write_hex(std::string_view bytes, char* out);

}  // namespace howdah::rows
