// gzip (RFC 1952). A frame is one member; every reader joins members into one content.
//
// A file cut between two members is still valid gzip. So each member that we write carries an
// empty extra field, "Hw", that says "more follows", and the file ends with a plain, empty member.

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <cstdint>

#include "base/shared_library.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/magic.h"
#include "rows/bytes/short_stream.h"

namespace howdah::rows {
namespace {

/// Loaded at first use, since most runs do without it.
struct Libdeflate {
  SharedLibrary library{"libdeflate.so.0"};
  HOWDAH_IMPORT(libdeflate_alloc_compressor);
  HOWDAH_IMPORT(libdeflate_crc32);
  HOWDAH_IMPORT(libdeflate_deflate_compress);
  HOWDAH_IMPORT(libdeflate_deflate_compress_bound);
  HOWDAH_IMPORT(libdeflate_free_compressor);
};

const Libdeflate& libdeflate() {
  static const Libdeflate functions;
  return functions;
}

using namespace std::string_view_literals;

constexpr auto continued_header = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x04\0Hw\0\0"sv;
constexpr auto plain_header = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv;
constexpr auto empty_member = "\x1f\x8b\x08\0\0\0\0\0\0\xff\x03\0\0\0\0\0\0\0\0\0"sv;
/// About the size of zlib's default, several times faster.
constexpr int level = 3;

void append_little_endian(std::uint32_t number, Buffer& out) {
  char* next = out.room(4);
  for (unsigned byte = 0; byte < 4; ++byte) next[byte] = static_cast<char>(number >> (8 * byte));
  out.grow(4);
}

void append_member(std::string_view header, std::string_view bytes, Buffer& out) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate().libdeflate_alloc_compressor(level), libdeflate().libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  out.append(header);
  const std::size_t bound =
      libdeflate().libdeflate_deflate_compress_bound(compressor.get(), bytes.size());
  out.grow(libdeflate().libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(),
                                                    out.room(bound), bound));
  append_little_endian(libdeflate().libdeflate_crc32(0, bytes.data(), bytes.size()), out);
  append_little_endian(static_cast<std::uint32_t>(bytes.size()), out);
}

class GzipCompressor final : public Compressor {
 public:
  explicit GzipCompressor(ByteSink out) : out_(std::move(out)) {}
  void write(std::string_view /*bytes*/, std::string_view frame) override { out_(frame); }
  void finish() override { out_(empty_member); }

 private:
  ByteSink out_;
};

class GzipSource final : public StreamSource {
 public:
  GzipSource(std::unique_ptr<Source> file, const std::string& name)
      : StreamSource({std::move(file), name, "gzip"}) {}

 private:
  bool begin_stream() override {
    // ISA-L is given each header whole, and its extra field can take 64 KiB.
    constexpr std::size_t header_room = std::size_t{80} << 10;
    input().expect_start(gzip_magic);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    return input().peek(header_room).starts_with(continued_header);
  }

  Step step(std::string_view from, std::span<char> to) override {
    state_.next_in = c_bytes(from);
    state_.avail_in = static_cast<std::uint32_t>(from.size());
    state_.next_out = c_bytes(to);
    state_.avail_out = static_cast<std::uint32_t>(to.size());
    if (const int status = isal_inflate(&state_); status != ISAL_DECOMP_OK) {
      input().damaged(status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                                                        : "it does not decode");
    }
    return {.taken = from.size() - state_.avail_in,
            .made = to.size() - state_.avail_out,
            .ends_stream = state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_;
};

}  // namespace

const Codec& gzip_codec() {
  static const Codec codec{
      .name = "gzip",
      .extension = ".gz",
      .class_name = "org.apache.hadoop.io.compress.GzipCodec",
      .make_frame = [](std::string_view bytes,
                       Buffer& out) { append_member(continued_header, bytes, out); },
      .start = start_as<GzipCompressor>,
      .make_stream =
          [](std::string_view bytes, Buffer& out) {
            if (!append_short_stream(bytes, IGZIP_GZIP, out))
              append_member(plain_header, bytes, out);
          },
      .decompress = open_as<GzipSource>};
  return codec;
}

}  // namespace howdah::rows
