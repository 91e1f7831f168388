// Zstandard (RFC 8878). A file is one frame with a checksum, so a cut anywhere shows, and Hadoop
// never meets a second frame. The library's own threads compress its parts in parallel.

#include <zstd.h>

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/worker_pool.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/codec.h"

namespace howdah::rows {
namespace {

struct Zstd {
  SharedLibrary library{"libzstd.so.1"};
  HOWDAH_IMPORT(ZSTD_createCCtx);
  HOWDAH_IMPORT(ZSTD_freeCCtx);
  HOWDAH_IMPORT(ZSTD_CCtx_setParameter);
  HOWDAH_IMPORT(ZSTD_compress2);
  HOWDAH_IMPORT(ZSTD_compressStream2);
  HOWDAH_IMPORT(ZSTD_createDCtx);
  HOWDAH_IMPORT(ZSTD_freeDCtx);
  HOWDAH_IMPORT(ZSTD_decompressStream);
  HOWDAH_IMPORT(ZSTD_isError);
  HOWDAH_IMPORT(ZSTD_getErrorName);
};

const Zstd& zstd() {
  static const Zstd functions;
  return functions;
}

using Context = std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)>;

std::size_t checked(std::size_t result) {
  if (zstd().ZSTD_isError(result) == 0) return result;
  fail(ErrorCode::io, "Zstandard cannot compress: {}", zstd().ZSTD_getErrorName(result));
}

/// At Hadoop's level, which is the default. The window is small, since many files may be open.
Context make_context() {
  Context context(zstd().ZSTD_createCCtx(), zstd().ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  checked(zstd().ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
  checked(zstd().ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, 19));
  return context;
}

void make_stream(std::string_view bytes, Buffer& out) {
  const std::size_t bound = ZSTD_COMPRESSBOUND(bytes.size());
  out.grow(checked(zstd().ZSTD_compress2(make_context().get(), out.room(bound), bound, bytes.data(),
                                         bytes.size())));
}

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(ByteSink out) : out_(std::move(out)) {
    // Threads cost some megabytes each, so of many open files only the first few get them.
    if (open_files++ >= 2) return;
    // A library without threads refuses these, and then does the work in `write`.
    const auto threads = static_cast<int>(std::min<std::size_t>(available_cores(), 8));
    zstd().ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, threads);
    zstd().ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_jobSize, 1 << 20);
  }
  ~ZstdCompressor() override { --open_files; }
  ZstdCompressor(const ZstdCompressor&) = delete;
  ZstdCompressor& operator=(const ZstdCompressor&) = delete;

  void write(std::string_view bytes, std::string_view /*frame*/) override {
    ZSTD_inBuffer from{.src = bytes.data(), .size = bytes.size()};
    while (from.pos < from.size) step(from, ZSTD_e_continue);
  }
  void finish() override {
    ZSTD_inBuffer nothing{};
    while (step(nothing, ZSTD_e_end) > 0) continue;
  }

 private:
  std::size_t step(ZSTD_inBuffer& from, ZSTD_EndDirective directive) {
    constexpr std::size_t room = std::size_t{256} << 10;
    ZSTD_outBuffer to{.dst = made_.room(room), .size = room};
    const std::size_t left =
        checked(zstd().ZSTD_compressStream2(context_.get(), &to, &from, directive));
    if (to.pos > 0) out_({made_.data(), to.pos});
    return left;
  }

  static inline std::atomic<int> open_files = 0;
  ByteSink out_;
  Context context_ = make_context();
  Buffer made_;
};

/// The library refuses a window past 128 MiB, which bounds memory.
class ZstdSource final : public StreamSource {
 public:
  ZstdSource(std::unique_ptr<Source> file, const std::string& name)
      : StreamSource({std::move(file), name, "Zstandard"}) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  bool begin_stream() override { return false; }

  Step step(std::string_view from, std::span<char> to) override {
    ZSTD_inBuffer in{.src = from.data(), .size = from.size()};
    ZSTD_outBuffer out{.dst = to.data(), .size = to.size()};
    const std::size_t left = zstd().ZSTD_decompressStream(context_.get(), &out, &in);
    if (zstd().ZSTD_isError(left) != 0) input().damaged(zstd().ZSTD_getErrorName(left));
    return {.taken = in.pos, .made = out.pos, .ends_stream = left == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{zstd().ZSTD_createDCtx(),
                                                                zstd().ZSTD_freeDCtx};
};

}  // namespace

const Codec& zstd_codec() {
  static const Codec codec{.name = "zstd",
                           .extension = ".zst",
                           .class_name = "org.apache.hadoop.io.compress.ZStandardCodec",
                           .start = start_as<ZstdCompressor>,
                           .make_stream = make_stream,
                           .decompress = open_as<ZstdSource>};
  return codec;
}

}  // namespace howdah::rows
