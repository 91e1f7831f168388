#include "ops/connection/database.h"

#include "base/text.h"
#include "connection/cluster_settings.h"
#include "ops/connection/entry.h"
#include "ops/connection/lookup.h"
#include "rows/database/session.h"

namespace howdah {

namespace database = rows::database;

bool is_database(const SavedConnection& connection) {
  return database::is_database_uri(connection.uri);
}

void check_database_uri(const std::string& uri) {
  const database::Address address = database::parse_address(uri);
  if (!address.secrets.empty()) {
    fail(ErrorCode::usage,
         "the URI holds a password, which would be saved in the clear; use password-file or "
         "password-env");
  }
  if (address.kind == database::Kind::sqlite && uri[uri.find(':') + 1] != '/') {
    fail(ErrorCode::usage,
         "the file must be an absolute path, to mean the same in every directory");
  }
}

void check_database_keys(const SavedConnection& connection) {
  const auto& options = connection.options;
  const std::size_t passwords = options.count("password-file") + options.count("password-env");
  if (passwords > 1 || options.size() > passwords + options.count("user") ||
      !connection.settings.empty()) {
    fail(ErrorCode::usage,
         "beside its URI, a database takes only user, and password-file or password-env");
  }
}

FoundDatabase find_database(std::string_view text) {
  if (database::is_database_uri(text)) return {.address = database::parse_address(text)};
  const std::optional<FoundConnection> named = find_connection(text);
  if (!named) {
    // Not shown: it may be a connection string with a password.
    fail(ErrorCode::usage,
         "a database is postgresql://HOST/NAME, sqlite:FILE, odbc:STRING, or the name of a "
         "connection in {}",
         connections_file());
  }
  const SavedConnection& saved = named->connection;
  if (!is_database(saved)) fail(ErrorCode::usage, "connection {} is not a database", saved.name);
  const ClientOptions options = options_of(saved, {});
  FoundDatabase found{.address = database::parse_address(saved.uri),
                      .saved_name = to_lower(saved.name)};
  found.address.user = options.user;
  if (!options.password_file.empty() || !options.password_env.empty()) {
    found.address.password = password_of(options);
  }
  return found;
}

std::optional<std::string> database_in(const std::string& path) {
  if (database::is_database_uri(path)) return path;
  if (!path.ends_with(':')) return std::nullopt;
  for (const ListedConnection& each :
       attempt(list_connections).value_or(std::vector<ListedConnection>())) {
    const SavedConnection& saved = each.connection;
    if (is_database(saved) && to_lower(saved.name + ":") == to_lower(path)) return saved.name;
  }
  return std::nullopt;
}

std::string probe_database(std::string_view text) {
  const database::Address address = find_database(text).address;
  return fmt::format("{}: {}", address.shown, database::connect_to_read(address)->product());
}

}  // namespace howdah
