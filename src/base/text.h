#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah {

/// `text` without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// The parts between separators, empty ones included. Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `text` with its ASCII letters in lower case.
std::string to_lower(std::string_view text);

/// `text` without a leading UTF-8 byte order mark.
std::string_view without_bom(std::string_view text);

bool is_utf8(std::string_view text);

/// The length of the UTF-8 character that `text` starts with; 0 if it starts with none.
std::size_t utf8_length(std::string_view text);

/// The standard alphabet, padded.
std::string encode_base64(std::string_view bytes);

/// Padding is optional and line breaks are passed over. Nothing if `text` is not base64.
std::optional<std::string> decode_base64(std::string_view text);

/// A size for people, such as "12 B" or "1.5 GiB".
std::string human_size(std::uint64_t bytes);

/// `text` with everything that could steer a terminal written as an escape: control characters,
/// marks that reverse the direction of text, and bytes that are not UTF-8.
std::string terminal_safe(std::string_view text);

}  // namespace howdah
