#pragma once

#include <fmt/format.h>

#include <expected>
#include <string_view>
#include <type_traits>
#include <utility>

#include "howdah/error.h"

namespace howdah {

/// A value or the error that took its place.
template <class T>
using Result = std::expected<T, Error>;

template <class... Args>
[[nodiscard]] Error make_error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw make_error(code, format, std::forward<Args>(args)...);
}

/// The Error for a failed system call, as "`subject`: cause".
[[nodiscard]] Error system_error(int error_number, std::string_view subject);

/// The exception being handled, as an Error. Call it only inside a catch block.
[[nodiscard]] Error current_error();

/// Runs `work` and gives what it returns or throws as a value.
template <class Work>
Result<std::invoke_result_t<Work>> attempt(Work&& work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      std::forward<Work>(work)();
      return {};
    } else {
      return std::forward<Work>(work)();
    }
  } catch (...) {
    return std::unexpected(current_error());
  }
}

/// The value of `result`; throws its error if it has none.
template <class T>
T unwrap(Result<T> result) {
  if (!result) throw std::move(result).error();
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// Whether `result` is an error with this code.
template <class T>
bool failed_with(const Result<T>& result, ErrorCode code) {
  return !result && result.error().code() == code;
}

}  // namespace howdah
