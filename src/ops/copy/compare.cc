#include "ops/copy/compare.h"

#include <algorithm>

#include "store/checksums.h"
#include "store/facet.h"

namespace howdah {
namespace {

constexpr std::uint64_t piece_size = std::uint64_t{4} << 20;

std::optional<FileChecksum> content_checksum(const Location& file) {
  const auto sums = find_facet<Checksums>(file);
  std::optional<FileChecksum> sum =
      sums ? (*sums)->checksum(sums->path, ChecksumMode::composite_crc) : std::nullopt;
  return sum && !sum->is_of_ciphertext ? sum : std::nullopt;
}

bool read_the_same(Reader& one, Reader& other, const OnBytes& on_bytes) {
  if (one.size() != other.size()) return false;
  std::string piece;
  bool same = true;
  for (std::uint64_t at = 0; same && at < one.size(); at += piece.size()) {
    piece.resize(std::min(piece_size, one.size() - at));
    one.read(at, piece);
    std::string_view expected = piece;
    other.stream(at, piece.size(), [&](std::string_view bytes) {
      same = same && expected.starts_with(bytes);
      expected.remove_prefix(bytes.size());
    });
    on_bytes(piece.size());
  }
  return same;
}

}  // namespace

bool share_checksums(const Location& one, const Location& other) {
  return find_facet<Checksums>(one) && find_facet<Checksums>(other);
}

bool have_same_content(const Location& one, const Location& other, const OnBytes& on_bytes) {
  if (const auto first = share_checksums(one, other) ? content_checksum(one) : std::nullopt) {
    const std::optional<FileChecksum> second = content_checksum(other);
    if (second && second->algorithm == first->algorithm) return second->bytes == first->bytes;
  }
  return read_the_same(*one.store->open(one.path), *other.store->open(other.path), on_bytes);
}

}  // namespace howdah
