// What a server sends, put together by hand.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hadoop/wire/framing.h"

namespace howdah::fuzz {

inline std::string delimited(std::string_view message) {
  std::string bytes;
  hadoop::append_delimited(bytes, message);
  return bytes;
}

/// A field of a protobuf message. Its number is below 16.
inline std::string text_field(unsigned number, std::string_view value) {
  return static_cast<char>((number << 3U) | 2U) + delimited(value);
}

inline std::string number_field(unsigned number, std::uint32_t value) {
  std::string bytes(1, static_cast<char>(number << 3U));
  for (; value > 0x7f; value /= 0x80) bytes += static_cast<char>(0x80 + (value % 0x80));
  return bytes + static_cast<char>(value);
}

inline std::string framed(std::string_view content) {
  std::string bytes;
  hadoop::append_big_endian(bytes, static_cast<std::uint32_t>(content.size()));
  return bytes.append(content);
}

/// A NameNode's reply to a call that succeeded. `more` is further fields of its header.
inline std::string rpc_reply(std::int32_t call_id, std::string_view body,
                             const std::string& more = "") {
  return framed(delimited(number_field(1, call_id) + number_field(2, 0) + more) + delimited(body));
}

}  // namespace howdah::fuzz
