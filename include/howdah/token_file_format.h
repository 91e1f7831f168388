#pragma once

#include <cstdint>

namespace howdah {

/// The values are a token file's version byte. Hadoop 2 reads only `writable`.
enum class TokenFileFormat : std::uint8_t { writable = 0, protobuf = 1 };

}  // namespace howdah
