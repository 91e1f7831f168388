#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "rows/parquet/footer.h"
#include "rows/parquet/write/column_values.h"
#include "rows/row.h"

namespace howdah::rows::parquet {

/// Decides how a column is stored, and turns its text into that. Thread-safe.
class ColumnParser {
 public:
  ColumnParser(std::string name, ColumnType type);

  [[nodiscard]] const Field& field() const { return field_; }
  /// Whether it is stored as strings although that is not its type.
  [[nodiscard]] bool needs_mark() const {
    return field_.logical == Logical::text && type_.type != Type::text;
  }

  /// Appends every `stride`th of `values` as far as the first that does not fit, and returns the
  /// number that did.
  std::size_t add(std::span<const Value> values, std::size_t stride, ColumnValues& out) const;
  /// Why `add` did not take this value.
  [[nodiscard]] std::string complaint(const Value& value) const;

 private:
  Field field_;
  ColumnType type_;
};

}  // namespace howdah::rows::parquet
