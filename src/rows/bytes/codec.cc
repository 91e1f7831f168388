#include "rows/bytes/codec.h"

#include "base/error.h"
#include "base/text.h"

namespace howdah::rows {

const Codec* find_codec(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower.empty() || lower == "none") return nullptr;
  if (lower == "gzip" || name == "org.apache.hadoop.io.compress.GzipCodec") return &gzip_codec();
  fail(ErrorCode::usage, "--compress {} is not supported; use gzip or none", name);
}

}  // namespace howdah::rows
