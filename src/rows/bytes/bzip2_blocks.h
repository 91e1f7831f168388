// The blocks of bzip2, which do not depend on each other. Only a stream starts on a byte:
//
//   stream = "BZh", level digit, blocks, 48-bit end mark, u32 CRC of the blocks' CRCs, zero bits
//   block  = 48-bit block mark, u32 CRC, coded text
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/source.h"

namespace howdah::rows::bzip2 {

inline constexpr std::uint64_t block_mark = 0x314159265359;
inline constexpr std::uint64_t end_mark = 0x177245385090;
inline constexpr unsigned mark_bits = 48;
inline constexpr unsigned crc_bits = 32;
inline constexpr std::size_t header_size = 4;

/// The `count` bits, from 1 to 56, at bit `at` of `bytes`, which are followed by padding.
std::uint64_t bits_at(std::string_view bytes, std::uint64_t at, unsigned count);

constexpr std::uint32_t add_crc(std::uint32_t stream, std::uint32_t block) {
  return std::rotl(stream, 1) ^ block;
}

/// The text of the block at these bits of `bytes`, which are copied. Reading throws `corrupt`,
/// naming `name`, unless they are exactly one block.
std::unique_ptr<Source> open_block(std::string_view bytes, std::uint64_t at, std::uint64_t count,
                                   const std::string& name);

}  // namespace howdah::rows::bzip2
