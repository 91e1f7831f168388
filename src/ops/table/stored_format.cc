#include "ops/table/stored_format.h"

#include "base/text.h"
#include "ops/table/layouts.h"
#include "rows/text_format.h"

namespace howdah::table {

void check_stored_format(const LoadOptions& options) {
  if (options.file_format != "text") {
    fail(ErrorCode::usage, "--file-format {} is not supported; only text is", options.file_format);
  }
  stored_side(options);
  rows::find_codec(options.compress);
}

std::unique_ptr<rows::FileFormat> make_stored_format(const LoadOptions& options,
                                                     const rows::Columns& columns) {
  const rows::ReadOptions stored = stored_side(options);
  const rows::Buffer header = header_line(stored, columns, "--header");
  if (!is_utf8(header.view())) {
    fail(ErrorCode::bad_input, "the header is not UTF-8; name its encoding with --encoding");
  }
  return rows::make_text_format({.layout = stored.layout,
                                 .header = std::string(header.view()),
                                 .codec = rows::find_codec(options.compress)},
                                columns);
}

}  // namespace howdah::table
