// Hadoop's "deflate" is the zlib format (RFC 1950).
//
// A file is one stream, because many zlib readers stop silently after the first. A frame is deflate
// blocks that end on a byte and are not final, which zlib can make and libdeflate cannot.

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <cstdint>

#include "base/shared_library.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/magic.h"
#include "rows/bytes/short_stream.h"

namespace howdah::rows {
namespace {

struct Zlib {
  SharedLibrary library{"libz.so.1"};
  HOWDAH_IMPORT(deflateInit2_);
  HOWDAH_IMPORT(deflate);
  HOWDAH_IMPORT(deflateEnd);
  HOWDAH_IMPORT(inflateInit_);
  HOWDAH_IMPORT(inflateReset);
  HOWDAH_IMPORT(inflate);
  HOWDAH_IMPORT(inflateEnd);
};

const Zlib& zlib() {
  static const Zlib functions;
  return functions;
}

using namespace std::string_view_literals;

constexpr auto final_block = "\x03\0"sv;
constexpr int level = 3;
constexpr int memory_level = 8;

void make_frame(std::string_view bytes, Buffer& out) {
  if (bytes.empty()) return;
  z_stream stream{.next_in = c_bytes(bytes), .avail_in = static_cast<uInt>(bytes.size())};
  if (zlib().deflateInit2_(&stream, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY,
                           ZLIB_VERSION, sizeof stream) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ender(&stream, zlib().deflateEnd);
  const auto room = static_cast<uInt>((bytes.size() / 2) + padding);
  while (stream.avail_out == 0) {
    stream.next_out = c_bytes({out.room(room), room});
    stream.avail_out = room;
    zlib().deflate(&stream, Z_SYNC_FLUSH);
    out.grow(room - stream.avail_out);
  }
}

class DeflateCompressor final : public Compressor {
 public:
  explicit DeflateCompressor(ByteSink out) : out_(std::move(out)) { out_(zlib_magic); }

  void write(std::string_view bytes, std::string_view frame) override {
    if (bytes.empty()) return;
    checksum_ = isal_adler32(checksum_, c_bytes(bytes), bytes.size());
    out_(frame);
  }
  void finish() override {
    Buffer ending(final_block);
    append_number(checksum_, ending);
    out_(ending.view());
  }

 private:
  ByteSink out_;
  std::uint32_t checksum_ = 1;
};

void make_stream(std::string_view bytes, Buffer& out) {
  if (append_short_stream(bytes, IGZIP_ZLIB, out)) return;
  out.append(zlib_magic);
  make_frame(bytes, out);
  out.append(final_block);
  append_number(isal_adler32(1, c_bytes(bytes), bytes.size()), out);
}

class DeflateSource final : public StreamSource {
 public:
  DeflateSource(std::unique_ptr<Source> file, const std::string& name)
      : StreamSource({std::move(file), name, "deflate"}) {
    if (zlib().inflateInit_(&stream_, ZLIB_VERSION, sizeof stream_) != Z_OK) throw std::bad_alloc();
    ender_ = {&stream_, zlib().inflateEnd};
  }

 private:
  bool begin_stream() override {
    zlib().inflateReset(&stream_);
    return false;
  }

  Step step(std::string_view from, std::span<char> to) override {
    stream_.next_in = c_bytes(from);
    stream_.avail_in = static_cast<uInt>(from.size());
    stream_.next_out = c_bytes(to);
    stream_.avail_out = static_cast<uInt>(to.size());
    const int status = zlib().inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      input().damaged(stream_.msg != nullptr ? stream_.msg : "it does not decode");
    }
    return {.taken = from.size() - stream_.avail_in,
            .made = to.size() - stream_.avail_out,
            .ends_stream = status == Z_STREAM_END};
  }

  z_stream stream_{};
  std::unique_ptr<z_stream, decltype(&inflateEnd)> ender_{nullptr, nullptr};
};

}  // namespace

const Codec& deflate_codec() {
  static const Codec codec{.name = "deflate",
                           .extension = ".deflate",
                           .class_name = "org.apache.hadoop.io.compress.DefaultCodec",
                           .make_frame = make_frame,
                           .start = start_as<DeflateCompressor>,
                           .make_stream = make_stream,
                           .decompress = open_as<DeflateSource>};
  return codec;
}

}  // namespace howdah::rows
