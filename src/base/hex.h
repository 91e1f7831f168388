#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace howdah {

/// Two digits in lower case for each byte.
std::string encode_hex(std::string_view bytes, std::string_view separator = {});

/// Nothing unless `digits` are pairs of hexadecimal digits.
std::optional<std::string> decode_hex(std::string_view digits);

}  // namespace howdah
