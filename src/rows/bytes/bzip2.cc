// Writing bzip2, and decoding one block.
//
// A file is one stream, because Hadoop 2 stops silently after the first unless it reads by splits.
// So a frame holds blocks, each as a stream of its own, and the Compressor joins their bits.

#include <bzlib.h>

#include <algorithm>

#include "base/error.h"
#include "base/shared_library.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/bzip2_blocks.h"
#include "rows/bytes/bzip2_range.h"
#include "rows/bytes/codec.h"

namespace howdah::rows {
namespace bzip2 {
namespace {

struct Libbz2 {
  SharedLibrary library{"libbz2.so.1.0"};
  HOWDAH_IMPORT(BZ2_bzBuffToBuffCompress);
  HOWDAH_IMPORT(BZ2_bzDecompressInit);
  HOWDAH_IMPORT(BZ2_bzDecompress);
  HOWDAH_IMPORT(BZ2_bzDecompressEnd);
};

const Libbz2& libbz2() {
  static const Libbz2 functions;
  return functions;
}

constexpr int level = 9;
constexpr std::string_view header = "BZh9";
/// This much always fits one block of 900,000, though coding runs can add a quarter.
constexpr std::size_t block_input = 700'000;

/// Joins blocks into a stream.
class StreamBuilder {
 public:
  void add_block(std::string_view bytes, std::uint64_t at, std::uint64_t count) {
    constexpr std::uint64_t step = 48;
    crc_ = add_crc(crc_, static_cast<std::uint32_t>(bits_at(bytes, at + mark_bits, crc_bits)));
    for (const std::uint64_t end = at + count; at < end; at += step) {
      const auto size = static_cast<unsigned>(std::min(step, end - at));
      add(bits_at(bytes, at, size), size);
    }
  }
  void end() {
    add(end_mark, mark_bits);
    add(crc_, crc_bits);
    if (held_count_ > 0) add(0, 8 - held_count_);
  }
  /// The whole bytes so far. The caller may empty it.
  Buffer& bytes() { return bytes_; }

 private:
  void add(std::uint64_t bits, unsigned count) {
    held_ = (held_ << count) | bits;
    held_count_ += count;
    hadoop::store_big_endian(bytes_.room(sizeof held_), held_ << (64 - held_count_));
    bytes_.grow(held_count_ / 8);
    held_count_ %= 8;
  }

  Buffer bytes_{header};
  std::uint64_t held_ = 0;
  unsigned held_count_ = 0;
  std::uint32_t crc_ = 0;
};

/// Each stream is behind its size.
void make_frame(std::string_view bytes, Buffer& out) {
  for (std::size_t at = 0; at < bytes.size(); at += block_input) {
    throw_if_cancelled();
    const std::string_view text = bytes.substr(at, block_input);
    auto size = static_cast<std::uint32_t>(text.size() + (text.size() / 100) + 600);
    char* const start = out.room(sizeof size + size);
    char* const from = const_cast<char*>(text.data());  // NOLINT(*-const-cast): it is only read.
    if (libbz2().BZ2_bzBuffToBuffCompress(start + sizeof size, &size, from,
                                          static_cast<unsigned>(text.size()), level, 0,
                                          0) != BZ_OK) {
      throw std::bad_alloc();
    }
    hadoop::store_big_endian(start, size);
    out.grow(sizeof size + size);
  }
}

class Bzip2Compressor final : public Compressor {
 public:
  explicit Bzip2Compressor(ByteSink out) : out_(std::move(out)) {}

  void write(std::string_view /*bytes*/, std::string_view frame) override {
    constexpr std::uint64_t begin = 8 * header_size;
    while (!frame.empty()) {
      const std::size_t size = hadoop::load_big_endian<std::uint32_t>(&frame.front());
      frame.remove_prefix(sizeof(std::uint32_t));
      std::uint64_t end = (8 * size) - mark_bits - crc_bits;
      while (bits_at(frame, end, mark_bits) != end_mark) --end;
      stream_.add_block(frame, begin, end - begin);
      frame.remove_prefix(size);
    }
    flush();
  }
  void finish() override {
    stream_.end();
    flush();
  }

 private:
  void flush() { out_(std::exchange(stream_.bytes(), {}).view()); }

  ByteSink out_;
  StreamBuilder stream_;
};

class BlockSource final : public Source {
 public:
  BlockSource(Buffer stream, std::string name)
      : bytes_(std::move(stream)), name_(std::move(name)) {}

  std::size_t read(std::span<char> buffer) override {
    if (ended_) return 0;
    if (!ender_) begin();
    const auto room = static_cast<unsigned>(std::min<std::size_t>(buffer.size(), 1U << 30));
    stream_.next_out = buffer.data();
    stream_.avail_out = room;
    const int status = libbz2().BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    ended_ = status == BZ_STREAM_END && stream_.avail_in == 0;
    if (!ended_ && (status != BZ_OK || stream_.avail_out > 0)) {
      fail(ErrorCode::corrupt, "{}: the bzip2 data is damaged (a block does not decode)", name_);
    }
    if (ended_) ender_.reset();
    return room - stream_.avail_out;
  }

 private:
  void begin() {
    if (libbz2().BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    ender_ = {&stream_, libbz2().BZ2_bzDecompressEnd};
    stream_.next_in = bytes_.data();
    stream_.avail_in = static_cast<unsigned>(bytes_.size());
  }

  Buffer bytes_;
  std::string name_;
  bz_stream stream_{};
  std::unique_ptr<bz_stream, decltype(&BZ2_bzDecompressEnd)> ender_{nullptr, nullptr};
  bool ended_ = false;
};

}  // namespace

std::uint64_t bits_at(std::string_view bytes, std::uint64_t at, unsigned count) {
  if (at / 8 >= bytes.size()) return 0;
  return (hadoop::load_big_endian<std::uint64_t>(&bytes[at / 8]) << (at % 8)) >> (64 - count);
}

std::unique_ptr<Source> open_block(std::string_view bytes, std::uint64_t at, std::uint64_t count,
                                   const std::string& name) {
  StreamBuilder stream;
  stream.add_block(bytes, at, count);
  stream.end();
  return std::make_unique<BlockSource>(std::move(stream.bytes()), name);
}

}  // namespace bzip2

const Codec& bzip2_codec() {
  static const Codec codec{.name = "bzip2",
                           .extension = ".bz2",
                           .class_name = "org.apache.hadoop.io.compress.BZip2Codec",
                           .make_frame = bzip2::make_frame,
                           .start = start_as<bzip2::Bzip2Compressor>,
                           .decompress = open_as<Bzip2Range>};
  return codec;
}

}  // namespace howdah::rows
