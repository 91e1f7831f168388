#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::rows::database {

enum class Kind : std::uint8_t { postgres, sqlite, odbc };

/// Which database, and as whom.
struct Address {
  Kind kind = Kind::postgres;
  /// What the driver takes: a URL, an absolute path or a connection string. It may hold a secret.
  std::string target;
  /// For messages. It holds none.
  std::string shown;
  /// From a saved connection; else empty.
  std::string user;
  std::string password;
  /// The secrets in `target`, as they are written there.
  std::vector<std::string> secrets;
};

/// Whether `text` starts with the scheme of a database.
bool is_database_uri(std::string_view text);

/// For such a text. Throws `usage`, with no secret in the message.
Address parse_address(std::string_view text);

struct Attribute {
  /// In lower case.
  std::string key;
  /// Without its braces.
  std::string value;
};

/// The "KEY=VALUE;..." of an ODBC connection string. Throws `usage`.
std::vector<Attribute> parse_attributes(std::string_view text);

}  // namespace howdah::rows::database
