#pragma once

#include <cstdint>
#include <cstring>

#include "base/text.h"
#include "rows/row.h"

namespace howdah::rows::parquet {

/// Those that no byte of ASCII has.
inline constexpr std::uint64_t high_bits = 0x8080'8080'8080'8080U;

/// The first eight of `size` bytes that are followed by padding, with zeros for those it lacks.
inline std::uint64_t first_word(const char* bytes, std::size_t size) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return size >= sizeof word ? word : word & ((std::uint64_t{1} << (8 * size)) - 1);
}

/// As `is_utf8`, but quick for ASCII.
inline bool holds_utf8(const Value& value) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < value.size; at += sizeof bits) {
    bits |= first_word(value.data + at, value.size - at);
  }
  return (bits & high_bits) == 0 || is_utf8(value.text());
}

}  // namespace howdah::rows::parquet
