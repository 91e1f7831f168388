#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "howdah/entry.h"

namespace howdah {

Timestamp current_time();

/// Appends the moment in UTC, such as 2027-01-02T07:11:00.123Z.
void append_iso_time(std::string& out, Timestamp time);
std::string iso_time(Timestamp time);

/// The moment in the local time zone, by a strftime format.
std::string local_time(Timestamp time, const std::string& format);

/// The moment in the local time zone, such as 2007-10-16T13:15:22.738+0900.
std::string local_iso_time(Timestamp time);

/// Reads "500ms", "1.5h" or "1d12h"; the units are ms, s, m, h, d and w. A number other than 0
/// needs its unit. Throws `usage`.
std::chrono::milliseconds parse_duration(std::string_view text);

/// The duration as `parse_duration` reads it, in the largest unit that divides it.
std::string format_duration(std::chrono::milliseconds duration);

}  // namespace howdah
