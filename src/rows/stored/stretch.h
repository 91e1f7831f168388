#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "rows/stored/file_range.h"
#include "rows/table_reader.h"

namespace howdah::rows {

/// Where the last of `line_ends` from `from` to `size` leaves off; `from` if there is none.
std::uint64_t end_of_whole_lines(Reader& file, std::uint64_t from, std::uint64_t size,
                                 std::string_view line_ends);

/// The text of a stretch of whole rows, after the file's header if it has one. `start` is the
/// file's first bytes. Throws `changed` unless the file is plain text with a line end before the
/// stretch.
std::unique_ptr<Lookahead> open_stretch(const FileRange& stretch, std::string_view start,
                                        const ReadOptions& options);

}  // namespace howdah::rows
