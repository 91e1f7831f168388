#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace howdah::hadoop {

/// The values are those on the wire.
enum class ChecksumType : std::uint8_t { none = 0, crc32 = 1, crc32c = 2 };

/// How a block is checksummed: one big-endian CRC for each chunk, the last of which may be short.
struct Checksum {
  ChecksumType type = ChecksumType::crc32c;
  std::uint32_t chunk_size = 512;

  /// Refuses a type or size that cannot be verified.
  static Checksum from_wire(std::int32_t type, std::uint64_t chunk_size);

  /// `size` rounded down to whole chunks, and at least one.
  [[nodiscard]] std::size_t whole_chunks(std::size_t size) const {
    return size < chunk_size ? chunk_size : size - (size % chunk_size);
  }
  /// The bytes of checksums that go with this much data.
  [[nodiscard]] std::size_t size_for(std::size_t data_size) const;
  /// Writes `size_for(data.size())` bytes to `sums`.
  void compute(std::string_view data, char* sums) const;
  /// The offset in `data` of the first chunk that does not match.
  [[nodiscard]] std::optional<std::size_t> first_mismatch(std::string_view data,
                                                          std::string_view sums) const;
};

}  // namespace howdah::hadoop
