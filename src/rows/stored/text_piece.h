#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "rows/row_source.h"
#include "rows/stored/file_range.h"
#include "rows/stored/stored_file.h"
#include "rows/table_reader.h"

namespace howdah::rows {

/// The rows of a range of a splittable text file, read without the ranges around it. The columns
/// are those of the file's first row. `begins` is as in Piece. `edges` must outlive the result, and
/// is filled in as each becomes known.
std::unique_ptr<RowSource> open_text_piece(const FileRange& range, std::string_view head,
                                           const ReadOptions& options,
                                           std::optional<std::uint64_t> begins, Edges& edges);

}  // namespace howdah::rows
