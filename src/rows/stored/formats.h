// Which reader a stored file gets, and whether it can be cut. `head` is the file's first
// `sniffed_size` bytes, or all of a shorter one.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "rows/row_source.h"
#include "rows/stored/file_range.h"
#include "rows/table_reader.h"

namespace howdah::rows {

inline constexpr std::size_t sniffed_size = 512;

/// The rows of a range of a format that has records of its own. Null for text, compressed or not.
std::unique_ptr<RowSource> open_records(const FileRange& range, std::string_view head,
                                        const ReadOptions& options);

/// Whether a range of the file can be read without all that comes before it.
bool is_splittable(const std::string& name, std::string_view head, const ReadOptions& options);

/// The content of a range of a text file that is splittable.
std::unique_ptr<RangeContent> open_content(const FileRange& range, std::string_view head);

}  // namespace howdah::rows
