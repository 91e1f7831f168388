// LZO in Hadoop's blocks, and in the container of the `lzop` tool:
//
//   file   = magic, header, u32 checksum of the header, blocks, u32 0
//   header = u16 version, u16 library, u16 version needed, u8 method, u8 level, u32 flags,
//            u32 mode, u64 time, u8 length, name
//   block  = u32 raw size, u32 stored size, the checksums that the flags name, stored bytes
//
// A block whose two sizes are equal is not compressed.

#include "rows/bytes/lzo.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <vector>

#include "base/error.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/blocks.h"
#include "rows/bytes/head_start.h"
#include "rows/bytes/magic.h"

namespace howdah::rows {
namespace {

using namespace std::string_view_literals;

std::size_t pack(std::string_view from, std::span<char> to) {
  const std::optional<std::size_t> size = load_module<Lzo>().pack(from, to);
  if (!size) fail(ErrorCode::io, "LZO cannot compress");
  return *size;
}

std::optional<std::size_t> unpack(std::string_view from, std::span<char> to) {
  return load_module<Lzo>().unpack(from, to);
}

/// Hadoop's default buffer for LZO is 64 KiB.
constexpr ChunkCodec chunks{.title = "LZO", .chunk_size = 60'000, .pack = pack, .unpack = unpack};

constexpr std::uint32_t raw_adler = 0x1;
constexpr std::uint32_t stored_adler = 0x2;
constexpr std::uint32_t extra_field = 0x40;
constexpr std::uint32_t raw_crc = 0x100;
constexpr std::uint32_t stored_crc = 0x200;
constexpr std::uint32_t multipart_or_filter = 0xc00;
constexpr std::uint32_t header_crc = 0x1000;

/// LZO1X-1 with `raw_adler`, and no time or name.
constexpr auto our_header =
    "\x10\x10\x20\xa0\x09\x40\x01\x05\0\0\0\x01\0\0\x81\xa4\0\0\0\0\0\0\0\0\0"sv;
constexpr std::size_t method_offset = 6;
constexpr std::size_t flags_offset = 8;

std::uint32_t adler(std::string_view bytes) {
  return isal_adler32(1, c_bytes(bytes), bytes.size());
}
std::uint32_t crc(std::string_view bytes) {
  return crc32_gzip_refl(0, c_bytes(bytes), bytes.size());
}

void make_lzop_frame(std::string_view bytes, Buffer& out) {
  constexpr std::size_t room = chunk_room(chunks.chunk_size);
  Buffer packed;
  for (std::size_t at = 0; at < bytes.size(); at += chunks.chunk_size) {
    const std::string_view raw = bytes.substr(at, chunks.chunk_size);
    const std::size_t size = pack(raw, {packed.room(room), room});
    const std::string_view stored = size < raw.size() ? std::string_view(packed.data(), size) : raw;
    append_number(static_cast<std::uint32_t>(raw.size()), out);
    append_number(static_cast<std::uint32_t>(stored.size()), out);
    append_number(adler(raw), out);
    out.append(stored);
  }
}

class LzopCompressor final : public Compressor {
 public:
  explicit LzopCompressor(ByteSink out) : out_(std::move(out)) {
    Buffer start(lzop_magic);
    start.append(our_header);
    append_number(adler(our_header), start);
    out_(start.view());
  }
  void write(std::string_view /*bytes*/, std::string_view frame) override { out_(frame); }
  void finish() override { out_("\0\0\0\0"sv); }

 private:
  ByteSink out_;
};

struct Checksums {
  std::optional<std::uint32_t> adler;
  std::optional<std::uint32_t> crc;
};

struct LzopBlock {
  std::size_t size = 0;
  Checksums raw_sums;
  Checksums stored_sums;
  Buffer stored;
};

/// The content of a few blocks.
class LzopPart final : public PieceSource {
 public:
  /// `file` is for errors.
  LzopPart(std::vector<LzopBlock> blocks, const BinaryInput& file)
      : blocks_(std::move(blocks)), file_(file) {}

 private:
  std::string_view next_piece() override {
    if (next_ == blocks_.size()) return {};
    const LzopBlock& block = blocks_[next_++];
    const std::size_t size = block.size;
    std::string_view bytes = block.stored.view();
    verify(block.stored_sums, bytes);
    if (bytes.size() < size) {
      if (unpack(bytes, {raw_.room(size), size}) != size) file_.damaged("a block does not decode");
      bytes = {raw_.data(), size};
    }
    verify(block.raw_sums, bytes);
    return bytes;
  }

  void verify(const Checksums& sums, std::string_view bytes) const {
    if ((sums.adler && *sums.adler != adler(bytes)) || (sums.crc && *sums.crc != crc(bytes))) {
      file_.damaged("its checksum is wrong");
    }
  }

  std::vector<LzopBlock> blocks_;
  const BinaryInput& file_;
  std::size_t next_ = 0;
  Buffer raw_;
};

class LzopParts {
 public:
  LzopParts(std::unique_ptr<Source> file, const std::string& name)
      : input_(std::move(file), name, "lzop") {
    read_header();
  }

  StoredPart operator()() {
    constexpr std::size_t part_size = std::size_t{500} << 10;
    constexpr std::size_t max_blocks = 64;
    std::vector<LzopBlock> blocks;
    std::size_t total = 0;
    while (!ended_ && total < part_size && blocks.size() < max_blocks) {
      if (const std::size_t size = input_.number<std::uint32_t>()) {
        total += blocks.emplace_back(read_block(size)).size;
        continue;
      }
      ended_ = input_.at_end();
      if (!ended_) read_header();
    }
    if (blocks.empty()) return {};
    return {.content = std::make_unique<LzopPart>(std::move(blocks), input_), .size = total};
  }

 private:
  void read_header() {
    input_.expect_start(lzop_magic);
    input_.take(lzop_magic.size());
    std::string header(input_.take(our_header.size()));
    header += input_.take(static_cast<unsigned char>(header.back()));
    flags_ = hadoop::load_big_endian<std::uint32_t>(&header[flags_offset]);
    const char method = header[method_offset];
    if (method < 1 || method > 3 || (flags_ & (multipart_or_filter | extra_field)) != 0) {
      fail(ErrorCode::unsupported,
           "{}: lzop files with a filter, an extra field, parts or another method than LZO1X are "
           "not supported",
           input_.name());
    }
    if (input_.number<std::uint32_t>() != ((flags_ & header_crc) != 0 ? crc : adler)(header)) {
      input_.damaged("the checksum of its header is wrong");
    }
  }

  Checksums read_checksums(std::uint32_t adler_flag, std::uint32_t crc_flag) {
    Checksums sums;
    if ((flags_ & adler_flag) != 0) sums.adler = input_.number<std::uint32_t>();
    if ((flags_ & crc_flag) != 0) sums.crc = input_.number<std::uint32_t>();
    return sums;
  }

  LzopBlock read_block(std::size_t size) {
    const std::size_t stored_size = input_.number<std::uint32_t>();
    if (size > max_chunk_bytes || stored_size > size) input_.damaged("a block's size is wrong");
    LzopBlock block{.size = size, .raw_sums = read_checksums(raw_adler, raw_crc)};
    if (stored_size < size) block.stored_sums = read_checksums(stored_adler, stored_crc);
    block.stored.append(input_.take(stored_size));
    return block;
  }

  BinaryInput input_;
  std::uint32_t flags_ = 0;
  bool ended_ = false;
};

std::unique_ptr<Source> open_lzop(std::unique_ptr<Source> file, const std::string& name) {
  return join_parts(LzopParts(std::move(file), name));
}

}  // namespace

const Codec& lzo_codec() {
  static const Codec codec =
      with_blocks<chunks>({.name = "lzo",
                           .extension = ".lzo_deflate",
                           .class_name = "com.hadoop.compression.lzo.LzoCodec"});
  return codec;
}

const Codec& lzop_codec() {
  static const Codec codec{.name = "lzop",
                           .extension = ".lzo",
                           .class_name = "com.hadoop.compression.lzo.LzopCodec",
                           .make_frame = make_lzop_frame,
                           .start = start_as<LzopCompressor>,
                           .decompress = open_lzop};
  return codec;
}

}  // namespace howdah::rows
