#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace howdah {

enum class ChecksumMode : std::uint8_t {
  /// The CRC of the content, whatever its blocks.
  composite_crc,
  /// Hadoop's default: an MD5 of each block's MD5 of its CRCs.
  md5_of_blocks,
};

/// As Hadoop's shell shows it. Two can be compared only if their algorithms are equal.
struct FileChecksum {
  std::string algorithm;
  std::string bytes;
  /// It covers ciphertext, so it differs between two copies.
  bool is_of_ciphertext = false;
};

/// What a Store also is if its servers can checksum a file without sending it; see store/facet.h.
class Checksums {
 public:
  virtual ~Checksums() = default;

  /// Blocks. Nothing if the servers lack the mode, or the file has no checksum in it.
  virtual std::optional<FileChecksum> checksum(const std::string& path, ChecksumMode mode) = 0;
};

}  // namespace howdah
