#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "rows/bytes/buffer.h"
#include "rows/row.h"
#include "rows/text/layout.h"
#include "rows/text/type_forms.h"

namespace howdah::rows {

/// From values to text that the parser reads back as the same values. Rows end with LF. Only
/// what needs quotes gets them, unless the dialect has a rule for the column's type. Thread-safe.
class Formatter {
 public:
  Formatter(Layout layout, Columns columns);

  /// Throws BadRow for a value that the layout cannot hold, or a row past `max_row_bytes`.
  void append(const Batch& batch, Buffer& out) const;
  /// The line of column names, which the columns must have.
  void append_header(Buffer& out) const;

  /// The most that a row takes beyond what its values' bytes do.
  [[nodiscard]] std::size_t row_overhead() const { return row_overhead_; }

 private:
  void append_as_is(const Batch& batch, Buffer& out) const;

  Layout layout_;
  Columns columns_;
  Buffer null_text_;
  TypeForms forms_;
  /// For JSON, what precedes each value: a bracket or comma, and the key.
  std::vector<Buffer> prefixes_;
  std::size_t row_overhead_;
};

}  // namespace howdah::rows
