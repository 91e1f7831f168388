#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "base/module.h"

namespace howdah::rows {

/// LZO1X, as the functions of a ChunkCodec. Its library is under the GPL, so it is a module that a
/// package can leave out. Thread-safe. Each function gives the size, or nothing if it failed.
class Lzo {
 public:
  static constexpr ModuleName module{.name = "lzo", .revision = 1, .purpose = "LZO compression"};

  virtual ~Lzo() = default;
  virtual std::optional<std::size_t> pack(std::string_view from, std::span<char> to) = 0;
  virtual std::optional<std::size_t> unpack(std::string_view from, std::span<char> to) = 0;
};

}  // namespace howdah::rows
