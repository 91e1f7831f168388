#pragma once

#include <vector>

#include "rows/column_type.h"
#include "rows/parquet/library.h"
#include "rows/parquet/read/calendar.h"
#include "rows/parquet/read/slice.h"

namespace howdah::rows::parquet {

/// Turns the physical values of one leaf into the text of its type. Thread-safe.
class ValueText {
 public:
  /// `field` must outlive this.
  ValueText(const Footer& footer, const Field& field);

  [[nodiscard]] const ColumnType& type() const { return type_; }
  /// Appends each value to `text`, and its place to `cells`.
  void append(const PhysicalValues& values, Buffer& text, std::vector<Cell>& cells) const;

 private:
  class Appender;

  const Field& field_;
  ColumnType type_;
  Calendar calendar_;
};

}  // namespace howdah::rows::parquet
