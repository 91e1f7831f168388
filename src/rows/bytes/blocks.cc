#include "rows/bytes/blocks.h"

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/text.h"
#include "rows/bytes/binary_input.h"

namespace howdah::rows {
namespace {

/// Writes no empty block, even for an empty file: Hadoop takes one for the end, so it would drop
/// whatever a `getmerge` put after it.
class BlockCompressor final : public Compressor {
 public:
  explicit BlockCompressor(ByteSink out) : out_(std::move(out)) {}
  void write(std::string_view /*bytes*/, std::string_view frame) override { out_(frame); }

 private:
  ByteSink out_;
};

class BlockSource final : public PieceSource {
 public:
  BlockSource(const ChunkCodec& chunks, std::unique_ptr<Source> file, const std::string& name)
      : chunks_(chunks), input_(std::move(file), name, chunks.title) {}

 private:
  /// Empty blocks are passed over, but a page of them is a hole in the file.
  bool begin_block() {
    constexpr int max_empty_blocks = 1000;
    for (int empty = 0; !input_.at_end(); ++empty) {
      if (empty == max_empty_blocks) input_.damaged("it has a long run of zeros");
      left_ = input_.number<std::uint32_t>();
      if (left_ > 0) return true;
    }
    return false;
  }

  std::string_view next_piece() override {
    if (left_ == 0 && !begin_block()) return {};
    const std::size_t stored = input_.number<std::uint32_t>();
    if (stored > max_chunk_bytes) {
      input_.damaged(fmt::format("a chunk claims more than {}; is it in Hadoop's framing?",
                                 human_size(max_chunk_bytes)));
    }
    const std::size_t room = std::min(left_, max_chunk_bytes);
    const std::size_t size =
        chunks_.unpack(input_.take(stored), {raw_.room(room), room}).value_or(0);
    if (size == 0) input_.damaged("a chunk does not decode");
    left_ -= size;
    return {raw_.data(), size};
  }

  const ChunkCodec& chunks_;
  BinaryInput input_;
  /// What the block has still to give.
  std::size_t left_ = 0;
  Buffer raw_;
};

}  // namespace

void append_blocks(const ChunkCodec& chunks, std::string_view bytes, Buffer& out) {
  constexpr std::size_t length_size = sizeof(std::uint32_t);
  for (std::size_t at = 0; at < bytes.size(); at += chunks.chunk_size) {
    const std::string_view raw = bytes.substr(at, chunks.chunk_size);
    append_number(static_cast<std::uint32_t>(raw.size()), out);
    const std::size_t room = chunk_room(raw.size());
    char* const chunk = out.room(length_size + room);
    const std::size_t stored = chunks.pack(raw, {chunk + length_size, room});
    hadoop::store_big_endian(chunk, static_cast<std::uint32_t>(stored));
    out.grow(length_size + stored);
  }
}

std::unique_ptr<Compressor> start_blocks(ByteSink out) {
  return std::make_unique<BlockCompressor>(std::move(out));
}

std::unique_ptr<Source> open_blocks(const ChunkCodec& chunks, std::unique_ptr<Source> file,
                                    const std::string& name) {
  return std::make_unique<BlockSource>(chunks, std::move(file), name);
}

}  // namespace howdah::rows
