#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace howdah {

/// The variable's value, which may be empty; none if it is not set.
inline std::optional<std::string> environment_variable(const std::string& name) {
  const char* value =
      std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): we never set one.
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace howdah
