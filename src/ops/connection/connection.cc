#include "howdah/connection.h"

#include "base/environment.h"
#include "base/path.h"
#include "base/text.h"
#include "connection/cluster_settings.h"
#include "connection/connections.h"
#include "ops/connection/database.h"
#include "ops/connection/entry.h"
#include "ops/connection/file.h"
#include "ops/connection/lookup.h"

namespace howdah {
namespace {

void save_variable(SavedConnection& connection, const std::string& key, const std::string& name) {
  if (std::string value = environment_variable(name).value_or(""); !value.empty()) {
    connection.options.try_emplace(key, std::move(value));
  }
}

/// A connection never looks at the environment again, so what it takes from there is written down.
void fill_from_environment(SavedConnection& connection) {
  if (!connection.options.contains("conf")) {
    if (std::string directory = ambient_conf_directory(); !directory.empty()) {
      connection.options["conf"] = std::move(directory);
    }
  }
  make_paths_absolute(connection);
  const ClientOptions options = options_of(connection, {});
  check_identity_options(options);
  const hadoop::Configuration configuration = load_configuration(options, Ambient::ignored);
  if (connection.uri.empty()) connection.uri = configuration.get("fs.defaultFS").value_or("");
  if (connection.uri.empty()) {
    fail(ErrorCode::usage, "give the cluster's URI, or a --conf that sets fs.defaultFS");
  }
  if (!options.user.empty() || !options.principal.empty() || !options.ticket_cache.empty()) return;
  save_variable(connection, "proxy-user", "HADOOP_PROXY_USER");
  if (to_lower(configuration.get("hadoop.security.authentication").value_or("")) != "kerberos") {
    save_variable(connection, "user", "HADOOP_USER_NAME");
  }
}

ClusterSource find_saved(std::string_view name, const ClientOptions& run) {
  const std::optional<FoundConnection> found = find_connection(name);
  if (!found) {
    fail(ErrorCode::usage,
         "unknown scheme \"{}\", and {} has no connection of that name: use hdfs: or file:, or ./ "
         "before a local name with a colon",
         name, connections_file());
  }
  const SavedConnection& saved = found->connection;
  if (is_database(saved)) {
    fail(ErrorCode::usage,
         "connection {0} is a database, and has no paths; use --from {0} or --to {0}", saved.name);
  }
  return {.options = options_of(saved, run), .connection = saved.name, .saved_at = found->saved_at};
}

}  // namespace

// It is here since a connection's keys are those of this layer's option declarations.
Client::Client(ClientOptions options)
    : connections_(std::make_shared<Connections>(std::move(options), find_saved)) {}

std::string connections_file() {
  if (auto named = environment_variable("HOWDAH_CONNECTIONS").value_or(""); !named.empty()) {
    return named;
  }
  std::string directory = environment_variable("XDG_CONFIG_HOME").value_or("");
  if (!directory.starts_with('/')) {
    const std::string home = environment_variable("HOME").value_or("");
    if (home.empty()) {
      fail(ErrorCode::configuration,
           "HOME is not set, so saved connections cannot be found; set HOWDAH_CONNECTIONS");
    }
    directory = join_path(home, ".config");
  }
  return join_path(directory, "howdah/connections.yaml");
}

SavedConnection add_connection(SavedConnection connection, bool replace) {
  make_paths_absolute(connection);
  check_connection(connection);
  if (!is_database(connection)) fill_from_environment(connection);
  check_connection(connection);

  const std::string path = connections_file();
  const Descriptor lock = ConnectionFile::lock(path);
  const ConnectionFile file(path);
  if (const YamlNode* taken = file.find(connection.name); taken != nullptr && !replace) {
    fail(ErrorCode::already_exists, "{}:{}: there is a connection {} already; add --replace", path,
         taken->line, taken->key);
  }
  file.save(connection.name, to_yaml(connection));
  return connection;
}

void remove_connection(std::string_view name) {
  const std::string path = connections_file();
  const Descriptor lock = ConnectionFile::lock(path);
  const ConnectionFile file(path);
  if (file.find(name) == nullptr) fail(ErrorCode::not_found, "{} has no connection {}", path, name);
  file.save(name, std::nullopt);
}

std::vector<ListedConnection> list_connections() {
  const std::string path = connections_file();
  const ConnectionFile file(path);
  std::vector<ListedConnection> listed;
  for (const YamlNode& entry : file.entries()) {
    if (auto connection = attempt([&] { return from_yaml(entry, path); })) {
      listed.push_back({.connection = *std::move(connection)});
    } else {
      listed.push_back({.connection = {.name = entry.key}, .error = connection.error()});
    }
  }
  return listed;
}

}  // namespace howdah
