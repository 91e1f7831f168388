#include <snappy-c.h>

#include "base/error.h"
#include "base/shared_library.h"
#include "rows/bytes/blocks.h"

namespace howdah::rows {
namespace {

struct Snappy {
  SharedLibrary library{"libsnappy.so.1"};
  HOWDAH_IMPORT(snappy_compress);
  HOWDAH_IMPORT(snappy_uncompress);
};

const Snappy& snappy() {
  static const Snappy functions;
  return functions;
}

std::size_t pack(std::string_view from, std::span<char> to) {
  std::size_t size = to.size();
  if (snappy().snappy_compress(from.data(), from.size(), to.data(), &size) != SNAPPY_OK) {
    fail(ErrorCode::io, "Snappy cannot compress");
  }
  return size;
}

std::optional<std::size_t> unpack(std::string_view from, std::span<char> to) {
  std::size_t size = to.size();
  if (snappy().snappy_uncompress(from.data(), from.size(), to.data(), &size) != SNAPPY_OK) {
    return std::nullopt;
  }
  return size;
}

constexpr ChunkCodec chunks{
    .title = "Snappy", .chunk_size = std::size_t{192} << 10, .pack = pack, .unpack = unpack};

}  // namespace

const Codec& snappy_codec() {
  static const Codec codec =
      with_blocks<chunks>({.name = "snappy",
                           .extension = ".snappy",
                           .class_name = "org.apache.hadoop.io.compress.SnappyCodec"});
  return codec;
}

}  // namespace howdah::rows
