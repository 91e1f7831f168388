#include "base/hex.h"

#include <fmt/format.h>

#include <charconv>

namespace howdah {

std::string encode_hex(std::string_view bytes, std::string_view separator) {
  std::string text;
  for (const char byte : bytes) {
    fmt::format_to(std::back_inserter(text), "{}{:02x}", text.empty() ? "" : separator,
                   static_cast<unsigned char>(byte));
  }
  return text;
}

std::optional<std::string> decode_hex(std::string_view digits) {
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    unsigned char byte = 0;
    const char* const first = &digits.front();
    if (digits.size() < 2 || std::from_chars(first, first + 2, byte, 16).ptr != first + 2)
      return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace howdah
