// The forms of Hadoop's values. Each function takes trimmed text, and gives nothing if the text is
// malformed or the value does not fit.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace howdah::hadoop {

/// Decimal, or hexadecimal after "0x".
std::optional<std::int64_t> integer_value(std::string_view text);

std::optional<double> real_value(std::string_view text);

/// A whole number, perhaps with k, m, g, t, p or e for a power of 1024.
std::optional<std::int64_t> size_value(std::string_view text);

/// A whole number with ns, us, ms, s, m, h or d, or else in `unit`.
std::optional<std::chrono::milliseconds> duration_value(std::string_view text,
                                                        std::chrono::milliseconds unit);

/// The bits to clear: from three octal digits, or from those to keep, such as "u=rwx,g=rx,o=".
std::optional<std::uint16_t> umask_value(std::string_view text);

}  // namespace howdah::hadoop
