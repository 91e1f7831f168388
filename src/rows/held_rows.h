// Rows that wait, in memory or in a scratch file, in a form that is quick to write and read. It
// lasts no longer than the process:
//
//   row:   its length (4 bytes), then its values
//   value: its length (1 byte; 254: 4 more bytes hold it; 255: null), then its bytes
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"
#include "rows/row_source.h"

namespace howdah::rows {

void hold_row(std::span<const Value> row, Buffer& out);

/// Gives what `hold_row` wrote, in lots of about `lot_size` bytes. `columns` must outlive it.
std::unique_ptr<RowSource> read_held_rows(std::unique_ptr<Source> bytes, const Columns& columns,
                                          std::size_t lot_size);

}  // namespace howdah::rows
