#pragma once

#include <string_view>

namespace howdah::rows {

/// The bytes that Sqoop2 escapes, and for each what follows the backslash.
inline constexpr std::string_view sqoop2_meanings("\\'\"\n\r\0\x1a", 7);
inline constexpr std::string_view sqoop2_letters = "\\'\"nr0Z";

}  // namespace howdah::rows
