// Saved connections that lead to databases.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "howdah/connection.h"
#include "rows/database/address.h"

namespace howdah {

bool is_database(const SavedConnection& connection);

/// Throws `usage` for a database's URI that may not be saved, or for a key that it has no use for.
void check_database_uri(const std::string& uri);
void check_database_keys(const SavedConnection& connection);

struct FoundDatabase {
  rows::database::Address address;
  /// In lower case, if it is a saved connection.
  std::string saved_name;
};

/// For a URI or a saved connection's name. It reads the password, and contacts no server.
FoundDatabase find_database(std::string_view text);

/// What `find_database` takes, if `path` is a database's URI or "NAME:" of a saved one.
std::optional<std::string> database_in(const std::string& path);

/// Connects, and says what answered.
std::string probe_database(std::string_view text);

}  // namespace howdah
