// Spark before 3.0, Spark in its legacy mode, and Hive count early days in the Julian calendar, as
// java.sql.Date does. Taken as Gregorian, their dates would be off by up to ten days.
#pragma once

#include <cstdint>
#include <limits>

#include "rows/parquet/footer.h"

namespace howdah::rows::parquet {

/// How a file counts the days of one column.
class Calendar {
 public:
  Calendar(const Footer& footer, const Field& field);

  /// The day that has the date which the writer meant. Throws `unsupported` if that is not known.
  [[nodiscard]] std::int64_t gregorian(std::int64_t day) const {
    return day >= first_sure_day_ ? day : convert(day);
  }

 private:
  [[nodiscard]] std::int64_t convert(std::int64_t day) const;

  std::int64_t first_sure_day_ = std::numeric_limits<std::int64_t>::min();
  /// Whether the days before that are known to be Julian.
  bool is_julian_ = false;
};

}  // namespace howdah::rows::parquet
