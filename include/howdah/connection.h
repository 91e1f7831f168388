// Saved connections: a name for a cluster, its settings and an identity, so that "NAME:/path" works
// wherever a path does. docs/commands/connection.md has the rules and the file's format.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/error.h"

namespace howdah {

struct SavedConnection {
  /// A letter, then letters, digits, '-', '_' or '.'. Letter case does not tell names apart.
  std::string name;
  /// A file system without a path, such as "hdfs://nameservice"; or a database.
  std::string uri;
  /// ClientOptions by the names of their flags, such as "conf", "principal" or "proxy-user".
  std::map<std::string, std::string, std::less<>> options;
  /// Hadoop settings that win over the files. A secret must be a reference: "${env.VARIABLE}".
  std::map<std::string, std::string, std::less<>> settings;
};

/// HOWDAH_CONNECTIONS, else howdah/connections.yaml in XDG_CONFIG_HOME or ~/.config.
std::string connections_file();

/// Saves `connection`, and gives it as saved: local paths are absolute, and the configuration
/// directory, URI and user that it left to the environment are filled in. Contacts no cluster.
/// A name that is taken is `already_exists`, unless `replace`. Processes may add at the same time.
SavedConnection add_connection(SavedConnection connection, bool replace = false);

/// `not_found` if there is none of that name.
void remove_connection(std::string_view name);

struct ListedConnection {
  /// Only the name, if there is an `error`.
  SavedConnection connection;
  /// What is wrong with its entry in the file. The others work all the same.
  std::optional<Error> error;
};

/// In the order of the file.
std::vector<ListedConnection> list_connections();

}  // namespace howdah
