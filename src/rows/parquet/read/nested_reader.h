#pragma once

#include <cstddef>
#include <memory>

#include "rows/parquet/read/open_file.h"
#include "rows/parquet/read/slice.h"

namespace howdah::rows::parquet {

/// A column of structs, lists or maps as JSON text. Its leaves are those from `next_leaf` on, which
/// is moved past them. `file` and `field` must outlive the reader.
std::unique_ptr<SliceReader> read_nested(OpenFile& file, const Field& field,
                                         std::size_t& next_leaf);

}  // namespace howdah::rows::parquet
