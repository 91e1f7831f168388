#include "ops/walk/date_pattern.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <ctime>
#include <utility>

#include "base/error.h"
#include "base/glob.h"

namespace howdah {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// From the longest unit to the shortest.
constexpr std::string_view field_letters = "YmdHMS";
/// Each further one multiplies the ways in which a name may fit.
constexpr std::ptrdiff_t max_stars = 2;

using Fields = std::array<std::optional<int>, field_letters.size()>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<Timestamp> end_of_period(const Fields& fields, std::size_t finest) {
  const auto [year, month, day, hour, minute, second] = fields;
  const std::chrono::year_month_day date(std::chrono::year(year.value_or(0)),
                                         std::chrono::month(month.value_or(1)),
                                         std::chrono::day(day.value_or(1)));
  // Years such as 0001 and 1900 stand for "unknown".
  if (!date.ok() || year < 1970 || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  std::array<int, 6> end{year.value_or(0), month.value_or(1),  day.value_or(1),
                         hour.value_or(0), minute.value_or(0), second.value_or(0)};
  ++end.at(finest);
  std::tm local{.tm_sec = end[5],
                .tm_min = end[4],
                .tm_hour = end[3],
                .tm_mday = end[2],
                .tm_mon = end[1] - 1,
                .tm_year = end[0] - 1900,
                .tm_isdst = -1};
  return Timestamp(std::chrono::seconds(std::mktime(&local)));
}

}  // namespace

/// Tries every way in which one text may fit.
class DatePattern::Match {
 public:
  Match(std::string_view text, std::size_t finest) : text_(text), finest_(finest) {}

  /// Whether `pattern`, which is the rest of the whole, fits from `at` on.
  [[nodiscard]] std::optional<Timestamp> from(std::size_t at, std::string_view pattern,
                                              Fields fields) const {
    while (!pattern.empty()) {
      if (pattern.front() == '*') return after_star(at, pattern.substr(1), fields);
      if (starts_with_field(pattern)) {
        if (!read_field(at, pattern, fields)) return std::nullopt;
      } else if (at == text_.size() || text_[at] != pattern.front()) {
        return std::nullopt;
      } else {
        ++at;
      }
      pattern.remove_prefix(pattern.front() == '%' ? 2 : 1);
    }
    return at == text_.size() ? end_of_period(fields, finest_) : std::nullopt;
  }

 private:
  static bool starts_with_field(std::string_view pattern) {
    return pattern.starts_with('%') && !pattern.starts_with("%%");
  }

  [[nodiscard]] bool is_inside_number(std::size_t at) const {
    return at > 0 && at < text_.size() && is_digit(text_[at - 1]) && is_digit(text_[at]);
  }

  /// A star takes no part of a number, so no date is found inside an id.
  [[nodiscard]] std::optional<Timestamp> after_star(std::size_t at, std::string_view rest,
                                                    const Fields& fields) const {
    std::optional<Timestamp> latest;
    if (is_inside_number(at)) return latest;
    for (const std::size_t end = std::min(text_.find('/', at), text_.size()); at <= end; ++at) {
      if (!is_inside_number(at)) latest = std::max(latest, from(at, rest, fields));
    }
    return latest;
  }

  bool read_field(std::size_t& at, std::string_view pattern, Fields& fields) const {
    const std::size_t index = field_letters.find(pattern[1]);
    const std::string_view room = text_.substr(at, index == 0 ? 4 : 2);
    const std::string_view digits = room.substr(0, room.find_first_not_of("0123456789"));
    // Hive writes month=1. Beside another field, one digit would be a guess.
    const bool stands_alone = !is_inside_number(at) && !starts_with_field(pattern.substr(2));
    if (digits.size() < (index == 0 ? 4U : stands_alone ? 1U : 2U)) return false;
    int value = 0;
    std::from_chars(digits.begin(), digits.end(), value);
    at += digits.size();
    return std::exchange(fields.at(index), value).value_or(value) == value;
  }

  std::string_view text_;
  std::size_t finest_;
};

DatePattern::DatePattern(std::string_view pattern) {
  const auto refuse = [pattern](std::string_view cause) {
    fail(ErrorCode::usage, "the date pattern '{}' {}", pattern, cause);
  };
  if (pattern.ends_with('/')) pattern.remove_suffix(1);
  if (fmt::format("/{}/", pattern).contains("//")) {
    refuse("has an empty part; write the last parts of a path, such as 'year=%Y/month=%m'");
  }
  if (std::ranges::count(pattern, '*') > max_stars) refuse("has more than two *");
  parts_ += static_cast<std::size_t>(std::ranges::count(pattern, '/'));

  std::array<bool, field_letters.size()> has{};
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    pattern_ += pattern[at];
    if (pattern[at] != '%') continue;
    const char letter = ++at < pattern.size() ? pattern[at] : ' ';
    if (letter == 'F') {
      pattern_ += "Y-%m-%d";
      has[0] = has[1] = has[2] = true;
      continue;
    }
    const std::size_t index = field_letters.find(letter);
    if (index == npos && letter != '%') refuse("has a % that is none of %Y %m %d %F %H %M %S %%");
    if (index != npos) has.at(index) = true;
    pattern_ += letter;
  }
  if (!has[0] || !std::ranges::is_sorted(has, std::greater())) {
    refuse("must have %Y, and then %m, %d, %H, %M and %S as far as it goes, with none left out");
  }
  finest_ = static_cast<std::size_t>(std::ranges::count(has, true)) - 1;
}

std::optional<DatePattern> DatePattern::if_given(std::string_view pattern) {
  return pattern.empty() ? std::nullopt : std::optional(DatePattern(pattern));
}

std::optional<Timestamp> DatePattern::end_of(std::string_view path) const {
  std::size_t slash = path.size();
  for (std::size_t part = 0; part < parts_; ++part) {
    slash = path.substr(0, slash).rfind('/');
    if (slash == npos) return std::nullopt;
  }
  return Match(path.substr(slash + 1), finest_).from(0, pattern_, {});
}

std::string DatePattern::glob() const {
  std::string glob;
  for (std::size_t at = 0; at < pattern_.size(); ++at) {
    const bool has_percent = pattern_[at] == '%';
    if (has_percent) ++at;
    const bool is_field = has_percent && pattern_[at] != '%';
    if (!is_field && pattern_[at] != '*') {
      glob += quote_glob(std::string_view(pattern_).substr(at, 1));
    } else if (!glob.ends_with('*')) {
      glob += '*';
    }
  }
  return glob;
}

}  // namespace howdah
