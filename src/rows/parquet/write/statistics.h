#pragma once

#include <optional>
#include <string_view>

#include "rows/parquet/footer.h"

namespace howdah::rows::parquet {

/// The least and the greatest value of a column, by which readers pass over row groups.
class Statistics {
 public:
  /// Takes in values as ColumnValues has them.
  void add(const Field& field, std::string_view plain);
  void merge(const Field& field, const Statistics& other);

  /// Nothing without values, with a NaN among them, or if either is very long.
  [[nodiscard]] std::optional<Bounds> bounds() const { return is_spoilt_ ? std::nullopt : bounds_; }

 private:
  void widen(const Field& field, std::string_view least, std::string_view greatest);

  std::optional<Bounds> bounds_;
  bool is_spoilt_ = false;
};

}  // namespace howdah::rows::parquet
