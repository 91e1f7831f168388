// Reading what may be damaged, or have no end.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "fuzz/fuzzer.h"
#include "rows/bytes/codec.h"

namespace howdah::fuzz {

/// How much of a content is looked at.
inline constexpr std::size_t most_content = std::size_t{256} << 10;

inline const std::array<const rows::Codec*, 8> codecs{
    &rows::gzip_codec(), &rows::deflate_codec(), &rows::bzip2_codec(), &rows::snappy_codec(),
    &rows::lz4_codec(),  &rows::zstd_codec(),    &rows::lzo_codec(),   &rows::lzop_codec()};

/// What the source that `open` gives holds. Nothing if it is refused, or past `most_content`.
template <class Open>
std::optional<std::string> content_of(Open open, std::size_t step = 4096) {
  using enum ErrorCode;
  auto content = unless_refused({corrupt, unsupported, limit, bad_input}, [&] {
    const auto source = open();
    std::string all;
    std::string piece(step, '\0');
    for (std::size_t got = 1; got > 0 && all.size() <= most_content; all.append(piece, 0, got)) {
      got = source->read(piece);
    }
    return all;
  });
  return content && content->size() <= most_content ? content : std::nullopt;
}

}  // namespace howdah::fuzz
