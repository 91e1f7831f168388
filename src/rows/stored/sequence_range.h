#pragma once

#include <memory>

#include "rows/row_source.h"
#include "rows/stored/file_range.h"
#include "rows/table_reader.h"

namespace howdah::rows {

/// The rows of a range of a SequenceFile.
std::unique_ptr<RowSource> open_sequence_range(const FileRange& range, ReadOptions options);

}  // namespace howdah::rows
