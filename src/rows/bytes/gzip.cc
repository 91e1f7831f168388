// gzip (RFC 1952). A frame is one member; every reader joins members into one content.
//
// A file cut between two members is still valid gzip. So each member that we write carries an
// empty extra field, "Hw", that says "more follows", and the file ends with a plain, empty member.

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/shared_library.h"
#include "rows/bytes/codec.h"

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

constexpr auto magic = "\x1f\x8b"sv;
constexpr auto continued_header = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x04\0Hw\0\0"sv;
constexpr auto empty_member = "\x1f\x8b\x08\0\0\0\0\0\0\xff\x03\0\0\0\0\0\0\0\0\0"sv;
/// About the size of zlib's default, several times faster.
constexpr int level = 3;

void append_little_endian(std::uint32_t number, Buffer& out) {
  char* next = out.room(4);
  for (unsigned byte = 0; byte < 4; ++byte) next[byte] = static_cast<char>(number >> (8 * byte));
  out.grow(4);
}

void compress(std::string_view bytes, Buffer& out) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate().libdeflate_alloc_compressor(level), libdeflate().libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  out.append(continued_header);
  const std::size_t bound =
      libdeflate().libdeflate_deflate_compress_bound(compressor.get(), bytes.size());
  out.grow(libdeflate().libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(),
                                                    out.room(bound), bound));
  append_little_endian(libdeflate().libdeflate_crc32(0, bytes.data(), bytes.size()), out);
  append_little_endian(static_cast<std::uint32_t>(bytes.size()), out);
}

class Inflater final : public Source {
 public:
  Inflater(std::unique_ptr<Lookahead> file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t got = 0;
    while (got == 0 && (in_member_ || begin_member())) got = inflate(buffer);
    return got;
  }

 private:
  /// Enough for a whole header, whose extra field can take 64 KiB.
  static constexpr std::size_t input_size = std::size_t{128} << 10;

  bool begin_member() {
    const std::string_view input = file_->peek(input_size);
    if (input.empty()) {
      if (more_follows_) cut_short();
      return false;
    }
    if (!input.starts_with(magic.substr(0, input.size()))) {
      fail(ErrorCode::corrupt, "{}: other bytes follow the end of the gzip data", name_);
    }
    more_follows_ = input.starts_with(continued_header);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    in_member_ = true;
    return true;
  }

  std::size_t inflate(std::span<char> buffer) {
    const std::string_view input = file_->peek(input_size);
    const auto room = static_cast<std::uint32_t>(std::min<std::size_t>(buffer.size(), 1U << 30));
    // NOLINTNEXTLINE(*-const-cast): ISA-L only reads its input.
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    state_.avail_out = room;
    const int status = isal_inflate(&state_);
    if (status != ISAL_DECOMP_OK) {
      fail(ErrorCode::corrupt, "{}: the gzip data is damaged{}", name_,
           status == ISAL_INCORRECT_CHECKSUM ? " (its checksum is wrong)" : "");
    }
    file_->skip(input.size() - state_.avail_in);
    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    const std::size_t got = room - state_.avail_out;
    if (in_member_ && got == 0 && input.empty()) cut_short();
    return got;
  }

  [[noreturn]] void cut_short() const {
    fail(ErrorCode::corrupt, "{}: the gzip data is cut short", name_);
  }

  std::unique_ptr<Lookahead> file_;
  std::string name_;
  inflate_state state_{};
  bool in_member_ = false;
  bool more_follows_ = true;
};

std::unique_ptr<Source> decompress(std::unique_ptr<Lookahead> file, const std::string& name) {
  const std::string_view start = file->peek(magic.size());
  if (!start.starts_with(magic.substr(0, start.size()))) {
    fail(ErrorCode::corrupt, "{}: it is named as gzip but is not; rename it if it is plain text",
         name);
  }
  return std::make_unique<Inflater>(std::move(file), name);
}

}  // namespace

const Codec& gzip_codec() {
  static constexpr Codec codec{
      .extension = ".gz", .compress = compress, .ending = empty_member, .decompress = decompress};
  return codec;
}

}  // namespace howdah::rows
