#pragma once

#include <memory>
#include <string>

#include "rows/bytes/codec.h"
#include "rows/row_target.h"
#include "rows/text/layout.h"

namespace howdah::rows {

struct TextFormatOptions {
  Layout layout;
  /// The text that starts each file.
  std::string header;
  /// Null for none.
  std::shared_ptr<const Codec> codec;
  /// Empty for UTF-8. Otherwise the values must be UTF-8.
  std::string encoding;
  /// What errors of the encoding call the file.
  std::string name;
};

/// Files with a line for each row.
std::unique_ptr<FileFormat> make_text_format(TextFormatOptions options, Columns columns);

}  // namespace howdah::rows
