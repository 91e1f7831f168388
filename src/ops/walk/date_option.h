// `--date-from`, for the declarations that have it.
#pragma once

#include "ops/options/declaration.h"
#include "ops/walk/date_pattern.h"

namespace howdah {

inline OptionSpec date_from_spec() {
  return {.name = "date-from",
          .value_name = "PATTERN",
          .help = "Take ages from names, such as 'dt=%Y-%m-%d'; one that does not fit has none"};
}

/// Refuses a bad pattern before any message is read, and an empty one, which may be an unset shell
/// variable and would silently bring back modification times.
inline std::string checked_date_pattern(const OptionSpec& /*spec*/, std::string_view pattern) {
  std::ignore = DatePattern(pattern);
  return std::string(pattern);
}

}  // namespace howdah
