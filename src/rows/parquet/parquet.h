// Parquet files, read in `read/` and written in `write/`, over the module in `arrow/`.
#pragma once

#include <memory>
#include <string_view>

#include "rows/parquet/footer.h"
#include "rows/row_source.h"
#include "rows/row_target.h"
#include "rows/stored/file_range.h"

namespace howdah::rows::parquet {

/// The rows of those row groups whose middle lies in the range. A lot's position is its offset in
/// the file, roughly. Unless `utf8_advice` is empty, a string that is not UTF-8 is a bad row, with
/// that as its mend. Only the footer is read before the first lot.
std::unique_ptr<RowSource> open_source(const FileRange& range, std::string_view utf8_advice);

/// The codec for a name that `find_codec` knows, or snappy for the empty one. Throws `usage`.
Compression find_compression(std::string_view name);

/// As a file has them: those without a type are strings, and those without a name are called _c0,
/// _c1 and so on.
Columns complete(Columns columns);

std::unique_ptr<FileFormat> make_format(const Columns& columns, Compression compression);

}  // namespace howdah::rows::parquet
