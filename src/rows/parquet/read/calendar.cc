#include "rows/parquet/read/calendar.h"

#include <array>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "rows/types/numbers.h"
#include "rows/types/times.h"

namespace howdah::rows::parquet {
namespace {

/// 1582-10-15.
constexpr std::int64_t first_gregorian_day = -141'427;
/// Before it, Java's old and new classes also disagree on the offsets of time zones.
constexpr std::int64_t first_day_of_1900 = -25'567;

std::string_view property(const Footer& footer, std::string_view key) {
  const auto found = footer.properties.find(key);
  return found == footer.properties.end() ? std::string_view() : found->second;
}

bool is_legacy_spark(const Footer& footer, bool is_int96) {
  const std::string_view version = property(footer, "org.apache.spark.version");
  if (version.empty())
    return footer.properties.contains("org.apache.spark.sql.parquet.row.metadata");
  if (version.starts_with("2.") || (is_int96 && version.starts_with("3.0."))) return true;
  return footer.properties.contains(is_int96 ? "org.apache.spark.legacyINT96"
                                             : "org.apache.spark.legacyDateTime");
}

}  // namespace

Calendar::Calendar(const Footer& footer, const Field& field) {
  const bool is_date = field.logical == Logical::date;
  const bool is_int96 = field.physical == Physical::int96;
  if (!is_date && !is_int96 && !field.is_utc) return;
  if (is_legacy_spark(footer, is_int96)) {
    const std::string_view zone = property(footer, "org.apache.spark.timeZone");
    is_julian_ = is_date || zone == "UTC" || zone == "Etc/UTC" || zone == "GMT";
    first_sure_day_ = is_julian_ ? first_gregorian_day : first_day_of_1900;
  } else if (footer.schema_name == "hive_schema") {
    // Only later versions say which calendar they used, and only of dates.
    const std::string_view proleptic = is_date ? property(footer, "writer.date.proleptic") : "";
    is_julian_ = proleptic == "false";
    if (proleptic != "true") first_sure_day_ = first_gregorian_day;
  }
}

std::int64_t Calendar::convert(std::int64_t day) const {
  if (const auto same = is_julian_ ? day_with_julian_date(day) : std::nullopt) return *same;
  std::array<char, max_value_text> date{};
  fail(ErrorCode::unsupported,
       "it has a value before {} in the legacy calendar of Spark or Hive, and the file does not "
       "tell what was meant; rewrite it with Spark 3.1 or later, with "
       "spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED",
       std::string_view(date.data(), write_date(first_sure_day_, date.data())));
}

}  // namespace howdah::rows::parquet
