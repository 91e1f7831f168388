#pragma once

#include <gmock/gmock.h>

#include "base/error.h"

namespace howdah {

inline void PrintTo(ErrorCode code, std::ostream* out) { *out << code_name(code); }

/// Whether `work` throws an Error with this code and with `text` in its message.
template <class Work>
testing::AssertionResult fails_with(ErrorCode code, std::string_view text, Work work) {
  const Result<void> result = attempt([&] { static_cast<void>(work()); });
  if (result) return testing::AssertionFailure() << "it succeeded";
  const Error& error = result.error();
  if (error.code() == code && error.message().contains(text)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "it gave " << code_name(error.code()) << " \"" << error.message() << "\", not "
         << code_name(code) << " with \"" << text << '"';
}

}  // namespace howdah

/// Expects `expression` to throw an Error with `ErrorCode::code` and `text` in its message.
#define EXPECT_FAILS(code, text, ...) \
  EXPECT_TRUE(::howdah::fails_with(::howdah::ErrorCode::code, text, [&] { return __VA_ARGS__; }))
