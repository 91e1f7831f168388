#include "base/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>

namespace howdah {
namespace {

constexpr std::string_view base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t not_base64 = 0xff;

constexpr auto base64_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_base64);
  std::uint8_t next = 0;
  for (const char digit : base64_alphabet) values[static_cast<std::uint8_t>(digit)] = next++;
  return values;
}();

unsigned byte_at(std::string_view text, std::size_t index) {
  return static_cast<unsigned char>(text[index]);
}

/// The code point of one whole UTF-8 character.
unsigned code_point(std::string_view character) {
  if (character.size() == 1) return byte_at(character, 0);
  unsigned value = byte_at(character, 0) & (0x7fU >> character.size());
  for (std::size_t i = 1; i < character.size(); ++i) {
    value = (value << 6U) | (byte_at(character, i) & 0x3fU);
  }
  return value;
}

bool steers_terminal(unsigned code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xef\xbb\xbf";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const unsigned lead = byte_at(text, 0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte_at(text, i) & 0xc0U) != 0x80) return 0;
  }
  const unsigned code = code_point(text.substr(0, length));
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || (code >= 0xd800 && code < 0xe000) || code > 0x10ffff ? 0 : length;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::string encode_base64(std::string_view bytes) {
  std::string text;
  text.reserve((bytes.size() + 2) / 3 * 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    unsigned group = 0;
    for (std::size_t i = 0; i < count; ++i) group |= byte_at(bytes, at + i) << (16 - (8 * i));
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= count ? base64_alphabet[(group >> (18 - (6 * i))) & 0x3fU] : '=';
    }
  }
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("=\r\n") + 1);
  std::string bytes((text.size() / 4 * 3) + 2, '\0');
  std::size_t length = 0;
  unsigned group = 0;
  unsigned bits = 0;
  for (const char digit : text) {
    const std::uint8_t value = base64_values[static_cast<std::uint8_t>(digit)];
    if (value == not_base64) {
      if (digit == '\n' || digit == '\r') continue;
      return std::nullopt;
    }
    group = (group << 6U) | value;
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes[length++] = static_cast<char>(group >> bits);
    }
  }
  if (bits == 6) return std::nullopt;
  bytes.resize(length);
  return bytes;
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::string_view prefixes = "KMGTPE";
  double value = static_cast<double>(bytes) / 1024;
  std::size_t prefix = 0;
  for (; value >= 1023.95; ++prefix) value /= 1024;
  return fmt::format("{:.1f} {}iB", value, prefixes[prefix]);
}

std::string terminal_safe(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(1, length));
    const unsigned code = code_point(character);
    if (length > 0 && !steers_terminal(code)) {
      safe += character;
    } else if (const std::size_t at = std::string_view("\n\r\t").find(character); at < 3) {
      safe.append({'\\', std::string_view("nrt")[at]});
    } else if (length <= 1) {
      fmt::format_to(std::back_inserter(safe), "\\x{:02x}", code);
    } else {
      fmt::format_to(std::back_inserter(safe), "\\u{:04x}", code);
    }
    text.remove_prefix(character.size());
  }
  return safe;
}

}  // namespace howdah
