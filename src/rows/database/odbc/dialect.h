// Where drivers and their databases differ in ways that would change or lose values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::rows::database::odbc {

enum class Family : std::uint8_t { other, postgres, mysql, oracle, sqlite };

struct Dialect {
  Family family = Family::other;
  /// Attributes that the connection string may set otherwise.
  std::string_view defaults;
  /// Attributes that it may not.
  std::string_view settings;
  /// What each session runs first.
  std::vector<std::string> statements;
  /// The driver ends a UTF-16 text at a NUL, and gives it whole as the bytes of UTF-8.
  bool reads_text_as_bytes = false;

  /// Whether the server is to read dates and timestamps. These drivers would drop what they do not
  /// understand, such as the time after a 'T'.
  [[nodiscard]] bool sends_times_as_text() const {
    return family == Family::postgres || family == Family::mysql;
  }
};

/// By the name of the driver's file.
Dialect dialect_of(std::string_view driver);

}  // namespace howdah::rows::database::odbc
