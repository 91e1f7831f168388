#include "rows/sequence/header.h"

#include <bit>

#include "base/error.h"
#include "base/text.h"

namespace howdah::rows::sequence {
namespace {

constexpr std::string_view magic = "SEQ";
constexpr std::uint8_t version = 6;
constexpr std::size_t max_class_name = 4096;
constexpr std::size_t max_metadata_text = std::size_t{16} << 20;

// A length below 128 is one byte. Otherwise a byte of 0x90 - n comes before n big-endian ones.
constexpr unsigned one_byte_limit = 0x80;
constexpr unsigned size_base = 0x90;
constexpr std::size_t max_length_size = 9;

std::string_view read_text(BinaryInput& input, std::size_t limit) {
  return input.take(read_length(input, limit));
}

bool read_flag(BinaryInput& input) {
  const auto flag = input.number<std::uint8_t>();
  if (flag > 1) input.damaged("its header does not decode");
  return flag == 1;
}

}  // namespace

Header read_header(BinaryInput& input) {
  input.expect_start(magic);
  input.take(magic.size());
  if (const auto found = input.number<std::uint8_t>(); found != version) {
    fail(ErrorCode::unsupported, "{}: SequenceFile version {} is not supported; only {} is",
         input.name(), found, version);
  }
  Header header;
  header.key_class = read_text(input, max_class_name);
  header.value_class = read_text(input, max_class_name);
  const bool is_compressed = read_flag(input);
  header.has_blocks = read_flag(input);
  if (header.has_blocks && !is_compressed) input.damaged("its header does not decode");
  if (is_compressed) {
    const std::string_view name = read_text(input, max_class_name);
    header.codec = codec_named(name);
    if (header.codec == nullptr) {
      fail(ErrorCode::unsupported, "{}: SequenceFiles with the codec {} are not supported",
           input.name(), name);
    }
  }
  for (auto pairs = input.number<std::uint32_t>(); pairs > 0; --pairs) {
    read_text(input, max_metadata_text);
    read_text(input, max_metadata_text);
  }
  header.sync = std::string(sync_escape).append(input.take(marker_size));
  header.size = input.position();
  return header;
}

void append_header(const Header& header, Buffer& out) {
  out.append(magic);
  append_number(version, out);
  append_text(header.key_class, out);
  append_text(header.value_class, out);
  append_number(static_cast<std::uint8_t>(header.codec != nullptr), out);
  append_number(static_cast<std::uint8_t>(header.has_blocks), out);
  if (header.codec != nullptr) append_text(header.codec->class_name, out);
  append_number(std::uint32_t{0}, out);
  out.append(std::string_view(header.sync).substr(sync_escape.size()));
}

std::optional<std::uint64_t> take_length(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  std::uint64_t length = static_cast<unsigned char>(bytes.front());
  std::size_t size = 1;
  if (length >= one_byte_limit) {
    if (length >= size_base) return std::nullopt;
    size += size_base - length;
    if (size > max_length_size || size > bytes.size()) return std::nullopt;
    length = 0;
    for (const char byte : bytes.substr(1, size - 1)) {
      length = (length << 8U) | static_cast<unsigned char>(byte);
    }
  }
  bytes.remove_prefix(size);
  return length;
}

std::size_t read_length(BinaryInput& input, std::size_t limit) {
  const std::string_view ahead = input.peek(max_length_size);
  std::string_view rest = ahead;
  const std::optional<std::uint64_t> length = take_length(rest);
  if (!length && ahead.size() < max_length_size) input.cut_short();
  if (!length || *length > limit) {
    input.damaged(fmt::format("a length is negative or past {}", human_size(limit)));
  }
  input.skip(ahead.size() - rest.size());
  return *length;
}

void append_length(std::uint64_t length, Buffer& out) {
  if (length < one_byte_limit) return append_number(static_cast<std::uint8_t>(length), out);
  unsigned size = (static_cast<unsigned>(std::bit_width(length)) + 7) / 8;
  append_number(static_cast<std::uint8_t>(size_base - size), out);
  while (size-- > 0) append_number(static_cast<std::uint8_t>(length >> (8 * size)), out);
}

void append_text(std::string_view text, Buffer& out) {
  append_length(text.size(), out);
  out.append(text);
}

}  // namespace howdah::rows::sequence
