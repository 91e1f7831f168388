// Hadoop's framing of Snappy, LZ4 and LZO. It has no magic and no checksum:
//
//   block = u32 raw size, then chunks until they have given that many bytes
//   chunk = u32 stored size, stored bytes
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rows/bytes/codec.h"

namespace howdah::rows {

/// The largest chunk that is read, stored or raw. Hadoop's are at most 256 KiB by default.
inline constexpr std::size_t max_chunk_bytes = std::size_t{16} << 20;

/// Compression of one chunk, with no framing.
struct ChunkCodec {
  /// For errors.
  std::string_view title;
  /// What a chunk is given. Stored or raw, it must fit the buffer of Hadoop's reader.
  std::size_t chunk_size;
  /// Returns the size. `to` has `chunk_room` bytes.
  std::size_t (*pack)(std::string_view from, std::span<char> to);
  /// Returns the size; nothing if `from` is damaged or `to` is too small.
  std::optional<std::size_t> (*unpack)(std::string_view from, std::span<char> to);
};

/// Enough for any of them to pack `size` bytes.
constexpr std::size_t chunk_room(std::size_t size) { return size + (size / 6) + 128; }

void append_blocks(const ChunkCodec& chunks, std::string_view bytes, Buffer& out);
std::unique_ptr<Compressor> start_blocks(ByteSink out);
std::unique_ptr<Source> open_blocks(const ChunkCodec& chunks, std::unique_ptr<Source> file,
                                    const std::string& name);

/// `codec`, which has only its names so far, as blocks of `chunks`.
template <const ChunkCodec& chunks>
Codec with_blocks(Codec codec) {
  codec.make_frame = [](std::string_view bytes, Buffer& out) { append_blocks(chunks, bytes, out); };
  codec.start = start_blocks;
  codec.make_stream = [](std::string_view bytes, Buffer& out) {
    bytes.empty() ? out.append({"\0\0\0\0", 4}) : append_blocks(chunks, bytes, out);
  };
  if (!codec.decompress) {
    codec.decompress = [](std::unique_ptr<Source> file, const std::string& name) {
      return open_blocks(chunks, std::move(file), name);
    };
  }
  return codec;
}

}  // namespace howdah::rows
