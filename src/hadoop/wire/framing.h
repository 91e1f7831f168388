// The integers that frame Hadoop's messages: big-endian ones, and protobuf's length prefixes.
#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::hadoop {

template <std::unsigned_integral T>
T big_endian(T value) {
  return std::endian::native == std::endian::big ? value : std::byteswap(value);
}

template <std::unsigned_integral T>
T load_big_endian(const char* bytes) {
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return big_endian(value);
}

template <std::unsigned_integral T>
void store_big_endian(char* bytes, T value) {
  value = big_endian(value);
  std::memcpy(bytes, &value, sizeof value);
}

template <std::unsigned_integral T>
void append_big_endian(std::string& out, T value) {
  out.append(sizeof value, '\0');
  store_big_endian(&out[out.size() - sizeof value], value);
}

/// Appends `message` behind its length as a varint.
void append_delimited(std::string& out, std::string_view message);

/// Takes a message behind a varint length off the front of `bytes`; none, with `bytes` unchanged,
/// if it is not all there. A length above `limit` is a `protocol` error.
std::optional<std::string_view> take_delimited(std::string_view& bytes, std::size_t limit);

}  // namespace howdah::hadoop
