#include "rows/bytes/file_kind.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/encoding.h"

namespace howdah::rows {
namespace {

using namespace std::string_view_literals;

struct Kind {
  std::string_view name;
  std::string_view extension;
  /// Empty where only the extension tells.
  std::string_view magic;
  std::size_t magic_offset = 0;
};

constexpr auto refused_kinds = std::to_array<Kind>({
    {"Parquet", ".parquet", "PAR1"},
    {"encrypted Parquet", ".parquet.encrypted", "PARE"},
    {"ORC", ".orc", "ORC"},
    {"Avro", ".avro", "Obj\x01"},
    {"SequenceFile", ".seq", "SEQ"},
    {"RCFile", ".rc", "RCF\x01"},
    {"Arrow", ".arrow", "ARROW1"},
    {"bzip2", ".bz2", "BZh"},
    {"Zstandard", ".zst", "\x28\xb5\x2f\xfd"},
    {"Zstandard", ".zstd", ""},
    {"LZ4", ".lz4", "\x04\x22\x4d\x18"},
    {"Snappy", ".snappy", "\xff\x06\0\0sNaPpY"sv},
    {"lzop", ".lzo", "\x89LZO"},
    {"LZO", ".lzo_deflate", ""},
    {"deflate", ".deflate", "\x78\x9c"},
    {"Brotli", ".br", ""},
    {"xz", ".xz", "\xfd\x37zXZ"},
    {"Excel", ".xlsx", ""},
    {"Excel", ".xls", "\xd0\xcf\x11\xe0"},
    {"zip (or Excel)", ".zip", "PK\x03\x04"},
    {"tar", ".tar", "ustar", 257},
    {"Hadoop checksum", ".crc", "crc\0"sv},
    {"gzip inside gzip", ".gz.gz", "\x1f\x8b"},
});

constexpr std::size_t head_size = 512;

/// A row may well start with "ORC" or "SEQ", so a magic counts only among bytes that text lacks.
bool is_binary(std::string_view head) {
  const auto is_foreign = [](unsigned char byte) {
    return byte < ' ' && !"\t\n\r\x01\x02\x03\x1b\x1e\x1f"sv.contains(static_cast<char>(byte));
  };
  return std::ranges::any_of(head, is_foreign);
}

[[noreturn]] void refuse(const std::string& name, const Kind& kind) {
  fail(ErrorCode::unsupported, "{}: {} files are not supported; only text is, plain or with gzip",
       name, kind.name);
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

void check_extension(const std::string& name) {
  const std::string lower = to_lower(name);
  for (const Kind& kind : refused_kinds) {
    if (lower.ends_with(kind.extension)) refuse(name, kind);
  }
}

bool is_compressed(std::string_view head) { return head.starts_with("\x1f\x8b"); }

std::unique_ptr<Lookahead> open_text(std::unique_ptr<Source> file, const std::string& name,
                                     const std::string& encoding) {
  check_extension(name);
  auto text = std::make_unique<Lookahead>(std::move(file));
  const Codec& gzip = gzip_codec();
  if (is_compressed(text->peek(head_size)) || to_lower(name).ends_with(gzip.extension)) {
    text = std::make_unique<Lookahead>(gzip.decompress(std::move(text), name));
  }
  check_magic(text->peek(head_size), name);
  if (!encoding.empty()) {
    text = std::make_unique<Lookahead>(decode(std::move(text), encoding, name));
  }
  const std::string_view head = text->peek(head_size);
  if (is_wide_text(head)) {
    fail(ErrorCode::unsupported,
         "{}: this is UTF-16 or UTF-32 text; `load --encoding UTF-16` turns it into UTF-8", name);
  }
  if (head.starts_with("\0\0"sv)) {
    // Hadoop's Snappy, LZ4 and LZO framing has no magic, and starts with a length.
    fail(ErrorCode::unsupported, "{}: this is binary data, not text", name);
  }
  text->skip(head.size() - without_bom(head).size());
  return text;
}

}  // namespace howdah::rows
