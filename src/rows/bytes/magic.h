// The bytes that compressed files start with.
#pragma once

#include <string_view>

namespace howdah::rows {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";
inline constexpr std::string_view zlib_magic = "\x78\x9c";
inline constexpr std::string_view bzip2_magic = "BZh";
inline constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";
/// Of the `lz4` tool's files. Hadoop's have none.
inline constexpr std::string_view lz4_frame_magic = "\x04\x22\x4d\x18";
inline constexpr std::string_view lzop_magic{"\x89LZO\0\r\n\x1a\n", 9};

}  // namespace howdah::rows
