// Dates and times, from text and to text, under the rules of rows/types/numbers.h.
//
// Days count from 1970-01-01 in the Gregorian calendar, also before it was in use. As in
// PostgreSQL, a value before the year 1 ends in " BC", and two are "infinity" and "-infinity".
// Those two are the largest number of their width and its negative, as DuckDB stores them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace howdah::rows {

inline constexpr std::int64_t seconds_per_day = 86'400;

/// Days.
std::optional<std::int32_t> parse_date(std::string_view text);
/// Microseconds since midnight, up to 24:00:00. The seconds may be left out.
std::optional<std::int64_t> parse_time(std::string_view text);
/// Microseconds. A space or a T comes before the time, which may be left out. Only if `zoned` may
/// Z or an offset follow; the result is then in UTC, which is also what no offset means.
std::optional<std::int64_t> parse_timestamp(std::string_view text, bool zoned);

/// A day and a time within it.
struct Moment {
  std::int64_t day = 0;
  std::uint64_t nanoseconds = 0;
};

/// The moment that is `ticks` after 1970 began, where a second has `ticks_per_second`.
template <std::int64_t ticks_per_second>
Moment moment_of(std::int64_t ticks) {
  constexpr std::int64_t per_day = seconds_per_day * ticks_per_second;
  const std::int64_t rest = ticks % per_day;
  return {.day = (ticks / per_day) - static_cast<int>(rest < 0),
          .nanoseconds = static_cast<std::uint64_t>(rest < 0 ? rest + per_day : rest) *
                         (1'000'000'000 / ticks_per_second)};
}

/// The day that has the date which `day` has in the Julian calendar. Nothing for a 29 February
/// that only the Julian calendar has.
std::optional<std::int64_t> day_with_julian_date(std::int64_t day);

char* write_date(std::int64_t day, char* out);
/// At most a day's.
char* write_time(std::uint64_t nanoseconds, char* out);
char* write_timestamp(Moment moment, bool zoned, char* out);
char* write_infinity(bool negative, char* out);

}  // namespace howdah::rows
