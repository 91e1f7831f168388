#include "rows/bytes/file_kind.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/encoding.h"
#include "rows/bytes/magic.h"

namespace howdah::rows {
namespace {

using namespace std::string_view_literals;

struct Kind {
  std::string_view name;
  /// Empty where only the magic tells.
  std::string_view extension;
  /// Empty where only the extension tells.
  std::string_view magic;
  std::size_t magic_offset = 0;
};

constexpr auto refused_kinds = std::to_array<Kind>({
    {"piped, wholly compressed or mixed-in Parquet", "", "PAR1"},
    {"encrypted Parquet", ".parquet.encrypted", "PARE"},
    {"ORC", ".orc", "ORC"},
    {"Avro", ".avro", "Obj\x01"},
    {"very old or wholly compressed SequenceFile", "", "SEQ"},
    {"RCFile", ".rc", "RCF\x01"},
    {"Arrow", ".arrow", "ARROW1"},
    {"Snappy-framed (not Hadoop's)", ".sz", "\xff\x06\0\0sNaPpY"sv},
    {"Brotli", ".br", ""},
    {"xz", ".xz", "\xfd\x37zXZ"},
    {"Excel", ".xlsx", ""},
    {"Excel", ".xls", "\xd0\xcf\x11\xe0"},
    {"zip (or Excel)", ".zip", "PK\x03\x04"},
    {"tar", ".tar", "ustar", 257},
    {"Hadoop checksum", ".crc", "crc\0"sv},
});

/// A row may well start with "ORC" or "SEQ", so a magic counts only among bytes that text lacks.
bool is_binary(std::string_view head) {
  const auto is_foreign = [](unsigned char byte) {
    return byte < ' ' && !"\t\n\r\x01\x02\x03\x1b\x1e\x1f"sv.contains(static_cast<char>(byte));
  };
  return std::ranges::any_of(head, is_foreign);
}

[[noreturn]] void refuse(const std::string& name, const Kind& kind) {
  fail(ErrorCode::unsupported, "{}: {} files are not supported", name, kind.name);
}

const Codec* codec_by_magic(std::string_view head) {
  if (head.starts_with(gzip_magic)) return &gzip_codec();
  if (head.starts_with(zstd_magic)) return &zstd_codec();
  if (head.starts_with(lz4_frame_magic)) return &lz4_codec();
  if (head.starts_with(lzop_magic)) return &lzop_codec();
  // These two can also start text.
  if (!is_binary(head.substr(0, head_size))) return nullptr;
  if (head.starts_with(bzip2_magic)) return &bzip2_codec();
  return head.starts_with(zlib_magic) ? &deflate_codec() : nullptr;
}

bool is_for_custom(std::string_view name, const Codec* given) {
  return given != nullptr && given->name == "custom" &&
         to_lower(name).ends_with(to_lower(given->extension));
}

void check_magic(std::string_view head, const std::string& name) {
  head = head.substr(0, head_size);
  if (!is_binary(head)) return;
  for (const Kind& kind : refused_kinds) {
    if (!kind.magic.empty() && head.size() > kind.magic_offset &&
        head.substr(kind.magic_offset).starts_with(kind.magic)) {
      refuse(name, kind);
    }
  }
}

/// Hadoop's Snappy, LZ4 and LZO framing has no magic. It starts with the size of a block, and then
/// that of a chunk, which is at most a few hundred KiB.
bool starts_like_blocks(std::string_view head) {
  const auto is_small = [&](std::size_t at) { return static_cast<unsigned char>(head[at]) < 8; };
  return head.starts_with("\0\0"sv) ||
         (head.size() > 8 && is_small(0) && head[4] == 0 && is_small(5));
}

/// By a byte order mark, or by the zero in every other byte of Latin letters.
bool is_wide_text(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
      head.starts_with("\0\0\xfe\xff"sv)) {
    return true;
  }
  head = head.substr(0, head_size);
  const auto zeros = static_cast<std::size_t>(std::ranges::count(head, '\0'));
  return zeros * 3 > head.size() &&
         (head.contains("\n\0"sv) || head.contains("\0\n"sv) || head.contains("\0,\0"sv));
}

}  // namespace

void check_extension(const std::string& name, const Codec* given) {
  if (is_for_custom(name, given)) return;
  const std::string lower = to_lower(name);
  for (const Kind& kind : refused_kinds) {
    if (!kind.extension.empty() && lower.ends_with(kind.extension)) refuse(name, kind);
  }
}

const Codec* codec_of(std::string_view name, std::string_view head, const Codec* given) {
  if (is_for_custom(name, given)) return given;
  if (const Codec* codec = codec_by_magic(head)) return codec;
  if (const Codec* codec = codec_by_extension(name)) return codec;
  return given != nullptr && given->name != "custom" ? given : nullptr;
}

bool is_sequence_file(std::string_view head) {
  // Lower versions are also delimiters, and higher ones white space.
  return head.size() > 3 && head.starts_with("SEQ") && head[3] >= 4 && head[3] <= 8;
}

bool is_parquet(std::string_view head) {
  // A page's header or the footer follows, and Thrift starts both with this byte.
  return head.starts_with("PAR1\x15");
}

std::unique_ptr<Lookahead> open_text(std::unique_ptr<Source> file, const std::string& name,
                                     const std::string& encoding, const Codec* given) {
  check_extension(name, given);
  auto text = std::make_unique<Lookahead>(std::move(file));
  if (!is_for_custom(name, given)) check_magic(text->peek(head_size), name);
  if (const Codec* codec = codec_of(name, text->peek(head_size), given)) {
    text = std::make_unique<Lookahead>(codec->decompress(std::move(text), name));
    check_magic(text->peek(head_size), name);
    if (const Codec* inner = codec_by_magic(text->peek(head_size))) {
      fail(ErrorCode::unsupported, "{}: {} inside {} is not supported", name, inner->name,
           codec->name);
    }
  } else if (to_lower(name).ends_with(".parquet")) {
    fail(ErrorCode::corrupt, "{}: it is named as Parquet but is not, or is cut short", name);
  } else if (to_lower(name).ends_with(".seq")) {
    fail(ErrorCode::corrupt, "{}: it is named as a SequenceFile but is not, or is cut short", name);
  }
  if (!encoding.empty()) {
    text = std::make_unique<Lookahead>(decode(std::move(text), encoding, name));
  }
  const std::string_view head = text->peek(head_size);
  if (is_wide_text(head)) {
    fail(ErrorCode::unsupported,
         "{}: this is UTF-16 or UTF-32 text; `load --encoding UTF-16` turns it into UTF-8", name);
  }
  if (starts_like_blocks(head)) {
    fail(ErrorCode::unsupported,
         "{}: this is binary data, not text; if it is Snappy, LZ4 or LZO, give it that extension, "
         "or tell `extract --compress`",
         name);
  }
  text->skip(head.size() - without_bom(head).size());
  return text;
}

}  // namespace howdah::rows
