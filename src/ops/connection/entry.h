// What a saved connection may hold, and its forms: in the file, in the API and as a client's
// options.
#pragma once

#include <string>
#include <string_view>

#include "howdah/client.h"
#include "howdah/connection.h"
#include "ops/yaml/yaml.h"

namespace howdah {

/// Throws `usage` for whatever may not be saved. No secret is in the message.
void check_connection(const SavedConnection& connection);

/// Makes each local path absolute, from the working directory.
void make_paths_absolute(SavedConnection& connection);

/// Throws `configuration`, with the line.
SavedConnection from_yaml(const YamlNode& entry, std::string_view file);
YamlNode to_yaml(const SavedConnection& connection);

/// Whether a run's own "key=value" also counts on its saved connections. Those do that tune the
/// client, and none that could change which server it reaches. For WebHDFS's secrets, see
/// store/webhdfs/secrets.h.
bool reaches_connections(std::string_view setting);

/// The connection's options, over the retries and tuning of `run`.
ClientOptions options_of(const SavedConnection& connection, const ClientOptions& run);

}  // namespace howdah
