#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"

namespace howdah::rows {

/// A kind of compression. A file is any number of frames and then `ending`. Frames do not depend on
/// each other, so they are made in parallel.
struct Codec {
  /// With its dot.
  std::string_view extension;
  /// Appends `bytes` to `out` as one frame. Thread-safe.
  void (*compress)(std::string_view bytes, Buffer& out);
  std::string_view ending;
  /// The content of a file, whoever wrote it. Reading throws `corrupt`, naming `name`, if the file
  /// is damaged or cut short.
  std::unique_ptr<Source> (*decompress)(std::unique_ptr<Lookahead> file, const std::string& name);
};

const Codec& gzip_codec();

/// The codec that users call `name`; null for "none" or "". Throws `usage` for any other.
const Codec* find_codec(std::string_view name);

}  // namespace howdah::rows
