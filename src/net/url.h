#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace howdah::net {

/// `text` with all but letters, digits, "-._~" and the characters in `kept` as %XX.
std::string percent_encode(std::string_view text, std::string_view kept = {});

/// Base64 in the URL alphabet, without padding.
std::string encode_base64_url(std::string_view bytes);
/// Takes either alphabet. Nothing if `text` is not base64.
std::optional<std::string> decode_base64_url(std::string text);

}  // namespace howdah::net
