#pragma once

#include <cstdint>

namespace howdah::rows {

/// Values always travel as text. A typed source, such as a database or a Parquet file, gives the
/// form shown here, and a typed target takes at least that form.
enum class Type : std::uint8_t {
  text,
  boolean,  ///< true, false
  int8,
  int16,
  int32,
  int64,
  float32,       ///< The shortest text that reads back the same; NaN, Infinity, -Infinity.
  float64,       ///< Likewise.
  decimal,       ///< -12.50: no exponent, and `scale` digits after the point.
  date,          ///< 2027-01-02
  time,          ///< 07:11:00.123456, with no trailing zeros in the fraction.
  timestamp,     ///< 2027-01-02 07:11:00.123456, likewise.
  timestamp_tz,  ///< The same in UTC, followed by +00.
  binary,        ///< \x00ff
};

struct ColumnType {
  Type type = Type::text;
  /// Of a decimal: its digits, or 0 where they have no limit, and those after the point.
  std::uint16_t precision = 0;
  std::uint16_t scale = 0;

  bool operator==(const ColumnType&) const = default;
};

}  // namespace howdah::rows
