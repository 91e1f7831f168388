#include "hadoop/datanode/checksum.h"

#include <isa-l/crc.h>

#include "base/error.h"
#include "hadoop/wire/framing.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t crc_size = 4;
constexpr std::uint64_t largest_chunk = std::uint64_t{8} << 20U;

std::uint32_t crc_of(ChecksumType type, std::string_view chunk) {
  // ISA-L does not write through the pointer. Its CRC32C leaves the inversions to the caller.
  auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(chunk.data()));
  return type == ChecksumType::crc32c ? ~crc32_iscsi(bytes, static_cast<int>(chunk.size()), ~0U)
                                      : crc32_gzip_refl(0, bytes, chunk.size());
}

}  // namespace

Checksum Checksum::from_wire(std::int32_t type, std::uint64_t chunk_size) {
  if (type < 0 || type > std::to_underlying(ChecksumType::crc32c)) {
    fail(ErrorCode::unsupported, "checksum type {} is not one that howdah knows", type);
  }
  if (chunk_size == 0 || chunk_size > largest_chunk) {
    fail(ErrorCode::unsupported, "{} bytes per checksum is not between 1 and {}", chunk_size,
         largest_chunk);
  }
  return {.type = static_cast<ChecksumType>(type),
          .chunk_size = static_cast<std::uint32_t>(chunk_size)};
}

std::size_t Checksum::size_for(std::size_t data_size) const {
  return type == ChecksumType::none ? 0 : (data_size + chunk_size - 1) / chunk_size * crc_size;
}

void Checksum::compute(std::string_view data, char* sums) const {
  if (type == ChecksumType::none) return;
  for (std::size_t at = 0; at < data.size(); at += chunk_size, sums += crc_size) {
    store_big_endian(sums, crc_of(type, data.substr(at, chunk_size)));
  }
}

std::optional<std::size_t> Checksum::first_mismatch(std::string_view data,
                                                    std::string_view sums) const {
  if (type == ChecksumType::none) return std::nullopt;
  for (std::size_t at = 0, sum = 0; at < data.size(); at += chunk_size, sum += crc_size) {
    if (load_big_endian<std::uint32_t>(&sums[sum]) != crc_of(type, data.substr(at, chunk_size))) {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace howdah::hadoop
