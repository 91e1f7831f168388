#include "rows/types/times.h"

#include <limits>

#include "rows/types/digits.h"
#include "rows/types/numbers.h"

namespace howdah::rows {
namespace {

constexpr std::int64_t micros_per_second = 1'000'000;
constexpr std::int64_t micros_per_day = seconds_per_day * micros_per_second;
constexpr std::string_view before_christ = " BC";

// The calendar is reckoned in years that start in March, so that a leap day ends its year.
// std::chrono has the same arithmetic, but only for years up to 32,767.
constexpr std::int64_t days_in_400_years = 146'097;
constexpr std::int64_t days_in_4_years = 1461;
/// From 1 March of the year 0 to 1970.
constexpr std::int64_t days_to_epoch = 719'468;
/// Added so that no division meets a negative number.
constexpr std::int64_t shift_in_400_years = 1'000'000;

/// The year 0 is 1 BC.
struct Date {
  std::int64_t year = 0;
  unsigned month = 0;
  unsigned day = 0;

  [[nodiscard]] bool exists() const {
    if (month - 1 >= 12 || day == 0) return false;
    if (month != 2) return day <= 30 + ((month ^ (month >> 3U)) & 1U);
    return day <= 28 || (day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
  }
};

std::int64_t day_of(const Date& date) {
  const bool is_early = date.month <= 2;
  const std::uint64_t year = date.year - static_cast<int>(is_early) + (400 * shift_in_400_years);
  const unsigned month = is_early ? date.month + 9 : date.month - 3;
  const std::uint64_t days =
      (year * 365) + (year / 4) - (year / 100) + (year / 400) + (((153 * month) + 2) / 5);
  return static_cast<std::int64_t>(days) + date.day - 1 - days_to_epoch -
         (days_in_400_years * shift_in_400_years);
}

/// The date that is `days` after 1 March of `year`, where every fourth year has a leap day.
Date date_after(std::int64_t year, std::uint64_t days) {
  const std::uint64_t quarters = (4 * days) + 3;
  const auto in_year = static_cast<unsigned>(quarters % days_in_4_years) / 4;
  const unsigned month = ((5 * in_year) + 2) / 153;
  const bool is_early = month >= 10;
  return {.year = year + static_cast<std::int64_t>(quarters / days_in_4_years) + (is_early ? 1 : 0),
          .month = is_early ? month - 9 : month + 3,
          .day = in_year - (((153 * month) + 2) / 5) + 1};
}

Date date_of(std::int64_t day) {
  const std::uint64_t quarters =
      (4 * (day + days_to_epoch + (days_in_400_years * shift_in_400_years))) + 3;
  const auto centuries = static_cast<std::int64_t>(quarters / days_in_400_years);
  return date_after((100 * centuries) - (400 * shift_in_400_years),
                    quarters % days_in_400_years / 4);
}

/// Reads text from left to right. After a mismatch it gives zeros, and `is_done` is false.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text), is_bc_(text.ends_with(before_christ)) {
    if (is_bc_) rest_.remove_suffix(before_christ.size());
  }

  [[nodiscard]] bool is_done() const { return matched_ && rest_.empty(); }
  [[nodiscard]] bool is_bc() const { return is_bc_; }

  bool take(char character) {
    if (!rest_.starts_with(character)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::int64_t day() {
    constexpr unsigned most_year_digits = 7;
    std::int64_t year = two_digits(99) * std::int64_t{100};
    year += two_digits(99);
    for (unsigned count = 4; count < most_year_digits && at_digit(); ++count) {
      year = (year * 10) + digit();
    }
    Date date{.year = is_bc_ ? 1 - year : year};
    require(take('-'));
    date.month = two_digits(12);
    require(take('-'));
    date.day = two_digits(31);
    require(year > 0 && date.exists());
    return matched_ ? day_of(date) : 0;
  }

  std::int64_t time() {
    std::int64_t seconds = two_digits(24) * std::int64_t{3600};
    require(take(':'));
    seconds += two_digits(59) * std::int64_t{60};
    std::int64_t micros = 0;
    if (take(':')) {
      seconds += two_digits(59);
      if (take('.')) micros = fraction();
    }
    micros += seconds * micros_per_second;
    require(micros <= micros_per_day);
    return micros;
  }

  /// The microseconds by which the zone is ahead of UTC.
  std::int64_t offset() {
    if (rest_.empty() || take('Z')) return 0;
    take(' ');
    const bool is_west = take('-');
    require(is_west || take('+'));
    std::int64_t seconds = two_digits(23) * std::int64_t{3600};
    if (take(':') || at_digit()) seconds += two_digits(59) * std::int64_t{60};
    if (take(':')) seconds += two_digits(59);
    return (is_west ? -seconds : seconds) * micros_per_second;
  }

 private:
  void require(bool condition) { matched_ = matched_ && condition; }
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && digit_value(rest_.front()) <= 9; }

  unsigned digit() {
    const unsigned value = digit_value(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  unsigned two_digits(unsigned most) {
    if (rest_.size() < 2) {
      matched_ = false;
      return 0;
    }
    const unsigned tens = digit();
    const unsigned ones = digit();
    require(tens <= 9 && ones <= 9 && (tens * 10) + ones <= most);
    return matched_ ? (tens * 10) + ones : 0;
  }

  std::int64_t fraction() {
    require(at_digit());
    std::uint64_t value = 0;
    unsigned missing = 6;
    for (; missing > 0 && at_digit(); --missing) value = (value * 10) + digit();
    while (at_digit()) require(digit() == 0);
    return static_cast<std::int64_t>(value * powers_of_ten[missing]);
  }

  std::string_view rest_;
  bool is_bc_;
  bool matched_ = true;
};

/// `value`, if `scanner` took all of `text` and it lies between the infinities; or one of those.
template <class Number>
std::optional<Number> finish(const Scanner& scanner, std::string_view text, Int128 value) {
  constexpr Number infinity = std::numeric_limits<Number>::max();
  if (scanner.is_done() && value > -infinity && value < infinity) return static_cast<Number>(value);
  if (text == "infinity" || text == "Infinity") return infinity;
  if (text == "-infinity" || text == "-Infinity") return -infinity;
  return std::nullopt;
}

char* put(std::string_view text, char* out) { return out + text.copy(out, text.size()); }

char* write_without_era(const Date& date, char* out) {
  const auto year = static_cast<std::uint64_t>(date.year > 0 ? date.year : 1 - date.year);
  out = year > 9999 ? write_unsigned(year, out) : write_digits(year, 4, out);
  *out++ = '-';
  out = write_two_digits(date.month, out);
  *out++ = '-';
  return write_two_digits(date.day, out);
}

char* write_era(const Date& date, char* out) {
  return date.year > 0 ? out : put(before_christ, out);
}

}  // namespace

std::optional<std::int32_t> parse_date(std::string_view text) {
  Scanner scanner(text);
  const std::int64_t day = scanner.day();
  return finish<std::int32_t>(scanner, text, day);
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  Scanner scanner(text);
  const std::int64_t micros = scanner.time();
  if (!scanner.is_done() || scanner.is_bc()) return std::nullopt;
  return micros;
}

std::optional<std::int64_t> parse_timestamp(std::string_view text, bool zoned) {
  Scanner scanner(text);
  Int128 micros = Int128{scanner.day()} * micros_per_day;
  if (scanner.take(' ') || scanner.take('T')) {
    micros += scanner.time();
    if (zoned) micros -= scanner.offset();
  }
  return finish<std::int64_t>(scanner, text, micros);
}

std::optional<std::int64_t> day_with_julian_date(std::int64_t day) {
  // The Julian 1 March of the year 0 came two days before the Gregorian one.
  const Date date =
      date_after(-400 * shift_in_400_years,
                 day + days_to_epoch + 2 + (100 * days_in_4_years * shift_in_400_years));
  if (!date.exists()) return std::nullopt;
  return day_of(date);
}

char* write_date(std::int64_t day, char* out) {
  const Date date = date_of(day);
  return write_era(date, write_without_era(date, out));
}

char* write_time(std::uint64_t nanoseconds, char* out) {
  const auto seconds = static_cast<unsigned>(nanoseconds / 1'000'000'000);
  const auto fraction = static_cast<unsigned>(nanoseconds % 1'000'000'000);
  out = write_two_digits(seconds / 3600, out);
  *out++ = ':';
  out = write_two_digits(seconds / 60 % 60, out);
  *out++ = ':';
  out = write_two_digits(seconds % 60, out);
  if (fraction == 0) return out;
  *out++ = '.';
  out =
      fraction % 1000 == 0 ? write_digits(fraction / 1000, 6, out) : write_digits(fraction, 9, out);
  while (out[-1] == '0') --out;
  return out;
}

char* write_timestamp(Moment moment, bool zoned, char* out) {
  const Date date = date_of(moment.day);
  out = write_without_era(date, out);
  *out++ = ' ';
  out = write_time(moment.nanoseconds, out);
  return write_era(date, zoned ? put("+00", out) : out);
}

char* write_infinity(bool negative, char* out) {
  return put(negative ? "-infinity" : "infinity", out);
}

}  // namespace howdah::rows
