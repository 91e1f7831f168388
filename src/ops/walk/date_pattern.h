#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "howdah/entry.h"

namespace howdah {

/// `--date-from`: how a period is written in the last parts of a path, such as "dt=%Y-%m-%d" or
/// "year=%Y/month=%m". docs/commands/list.md has the rules.
class DatePattern {
 public:
  /// Throws `usage`.
  explicit DatePattern(std::string_view pattern);

  /// None for empty text.
  static std::optional<DatePattern> if_given(std::string_view pattern);

  /// When the period that a store's `path` names ends, in local time; none if the path does not
  /// fit. Where it fits in several ways, the latest counts.
  [[nodiscard]] std::optional<Timestamp> end_of(std::string_view path) const;

  /// A glob for the entries that may fit, below a directory.
  [[nodiscard]] std::string glob() const;

 private:
  class Match;

  /// Each field is '%' and its letter, and a percent sign is "%%".
  std::string pattern_;
  std::size_t parts_ = 1;
  /// The index of the shortest unit: 0 for the year, up to 5 for the second.
  std::size_t finest_ = 0;
};

}  // namespace howdah
