#include "base/time.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <iterator>
#include <optional>

#include "base/error.h"
#include "base/number_in.h"
#include "base/text.h"

namespace howdah {
namespace {

using std::chrono::milliseconds;

struct Unit {
  std::string_view name;
  milliseconds length;
};

constexpr std::array<Unit, 6> units{{{.name = "w", .length = std::chrono::weeks(1)},
                                     {.name = "d", .length = std::chrono::days(1)},
                                     {.name = "h", .length = std::chrono::hours(1)},
                                     {.name = "m", .length = std::chrono::minutes(1)},
                                     {.name = "s", .length = std::chrono::seconds(1)},
                                     {.name = "ms", .length = milliseconds(1)}}};

/// Short enough to be added to any clock that counts nanoseconds.
constexpr milliseconds longest_duration = std::chrono::years(200);

/// Takes one number and its unit off the front of `text`, and gives their milliseconds.
std::optional<double> take_term(std::string_view& text) {
  constexpr std::string_view digits = "0123456789.";
  const std::string_view number = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(number.size());
  const std::string_view name = text.substr(0, text.find_first_of(digits));
  text.remove_prefix(name.size());

  const std::optional<double> count = number_in<double>(number);
  const auto* unit = std::ranges::find(units, trim(name), &Unit::name);
  if (!count || unit == units.end()) return std::nullopt;
  return *count * static_cast<double>(unit->length.count());
}

}  // namespace

Timestamp current_time() {
  return std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
}

void append_iso_time(std::string& out, Timestamp time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  std::array<char, 21> text = std::to_array("-00-00T00:00:00.000Z");
  const auto put = [&](std::size_t last, std::uint64_t value) {
    for (; value != 0; value /= 10) text[last--] = static_cast<char>('0' + (value % 10));
  };
  put(2, static_cast<unsigned>(date.month()));
  put(5, static_cast<unsigned>(date.day()));
  put(8, clock.hours().count());
  put(11, clock.minutes().count());
  put(14, clock.seconds().count());
  put(18, clock.subseconds().count());
  const int year = static_cast<int>(date.year());
  if (year >= 1000 && year <= 9999) {
    out.append(fmt::format_int(year).data(), 4);
  } else {
    fmt::format_to(std::back_inserter(out), "{:04}", year);
  }
  out.append(text.data(), text.size() - 1);
}

std::string iso_time(Timestamp time) {
  std::string text;
  append_iso_time(text, time);
  return text;
}

std::string local_time(Timestamp time, const std::string& format) {
  const std::time_t seconds =
      std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm fields{};
  if (::localtime_r(&seconds, &fields) == nullptr) {
    fail(ErrorCode::bad_input, "{} seconds after 1970 is not a date", seconds);
  }
  // strftime gives 0 both for a short buffer and for empty text, so the text is never empty.
  const std::string marked = " " + format;
  for (std::string text(64, '\0'); text.size() <= 65536; text.resize(text.size() * 4)) {
    const std::size_t length = std::strftime(text.data(), text.size(), marked.c_str(), &fields);
    if (length > 0) return text.substr(1, length - 1);
  }
  fail(ErrorCode::usage, "the date format '{}' gives more than 64 KiB of text", format);
}

std::string local_iso_time(Timestamp time) {
  const milliseconds fraction = time - std::chrono::floor<std::chrono::seconds>(time);
  return local_time(time, fmt::format("%Y-%m-%dT%H:%M:%S.{:03}%z", fraction.count()));
}

milliseconds parse_duration(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest == "0") return milliseconds(0);
  double total = 0;
  for (bool more = true; more; more = !rest.empty()) {
    const std::optional<double> term = take_term(rest);
    if (!term) {
      fail(ErrorCode::usage,
           "'{}' is not a duration; give a number and a unit (ms, s, m, h, d or w), as in 30d",
           text);
    }
    total += *term;
  }
  if (total > static_cast<double>(longest_duration.count())) {
    fail(ErrorCode::usage, "'{}' is longer than the limit of 200 years", text);
  }
  return milliseconds(std::llround(total));
}

std::string format_duration(milliseconds duration) {
  if (duration.count() == 0) return "0";
  const Unit& unit = *std::ranges::find_if(
      units, [&](const Unit& candidate) { return (duration % candidate.length).count() == 0; });
  return fmt::format("{}{}", duration / unit.length, unit.name);
}

}  // namespace howdah
