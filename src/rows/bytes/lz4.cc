// LZ4 in Hadoop's blocks. The `lz4` tool uses the same extension for another format, which is read
// too.

#include <lz4.h>
#include <lz4frame.h>

#include "base/error.h"
#include "base/shared_library.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/blocks.h"
#include "rows/bytes/magic.h"

namespace howdah::rows {
namespace {

struct Lz4 {
  SharedLibrary library{"liblz4.so.1"};
  HOWDAH_IMPORT(LZ4_compress_default);
  HOWDAH_IMPORT(LZ4_decompress_safe);
  HOWDAH_IMPORT(LZ4F_createDecompressionContext);
  HOWDAH_IMPORT(LZ4F_freeDecompressionContext);
  HOWDAH_IMPORT(LZ4F_decompress);
  HOWDAH_IMPORT(LZ4F_isError);
  HOWDAH_IMPORT(LZ4F_getErrorName);
};

const Lz4& lz4() {
  static const Lz4 functions;
  return functions;
}

std::size_t pack(std::string_view from, std::span<char> to) {
  const int size = lz4().LZ4_compress_default(from.data(), to.data(), static_cast<int>(from.size()),
                                              static_cast<int>(to.size()));
  if (size <= 0) fail(ErrorCode::io, "LZ4 cannot compress");
  return size;
}

std::optional<std::size_t> unpack(std::string_view from, std::span<char> to) {
  const int size = lz4().LZ4_decompress_safe(from.data(), to.data(), static_cast<int>(from.size()),
                                             static_cast<int>(to.size()));
  if (size < 0) return std::nullopt;
  return size;
}

constexpr ChunkCodec chunks{
    .title = "LZ4", .chunk_size = std::size_t{192} << 10, .pack = pack, .unpack = unpack};

class Lz4FrameSource final : public StreamSource {
 public:
  Lz4FrameSource(std::unique_ptr<Source> file, const std::string& name)
      : StreamSource({std::move(file), name, chunks.title}) {
    LZ4F_dctx* context = nullptr;
    lz4().LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    if (context == nullptr) throw std::bad_alloc();
    context_.reset(context);
  }

 private:
  bool begin_stream() override { return false; }

  Step step(std::string_view from, std::span<char> to) override {
    Step done{.taken = from.size(), .made = to.size()};
    const std::size_t left = lz4().LZ4F_decompress(context_.get(), to.data(), &done.made,
                                                   from.data(), &done.taken, nullptr);
    if (lz4().LZ4F_isError(left) != 0) input().damaged(lz4().LZ4F_getErrorName(left));
    done.ends_stream = left == 0;
    return done;
  }

  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context_{
      nullptr, lz4().LZ4F_freeDecompressionContext};
};

std::unique_ptr<Source> decompress(std::unique_ptr<Source> file, const std::string& name) {
  auto ahead = std::make_unique<Lookahead>(std::move(file));
  if (ahead->peek(lz4_frame_magic.size()).starts_with(lz4_frame_magic)) {
    return open_as<Lz4FrameSource>(std::move(ahead), name);
  }
  return open_blocks(chunks, std::move(ahead), name);
}

}  // namespace

const Codec& lz4_codec() {
  static const Codec codec =
      with_blocks<chunks>({.name = "lz4",
                           .extension = ".lz4",
                           .class_name = "org.apache.hadoop.io.compress.Lz4Codec",
                           .decompress = decompress});
  return codec;
}

}  // namespace howdah::rows
