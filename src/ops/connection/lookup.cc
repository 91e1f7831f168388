#include "ops/connection/lookup.h"

#include "base/text.h"
#include "ops/connection/entry.h"
#include "ops/connection/file.h"

namespace howdah {
namespace {

std::vector<FoundConnection> inline_connections;

}  // namespace

std::optional<FoundConnection> find_connection(std::string_view name) {
  for (const FoundConnection& found : inline_connections) {
    if (to_lower(found.connection.name) == to_lower(name)) return found;
  }
  const std::string path = connections_file();
  const ConnectionFile file(path);
  const YamlNode* const entry = file.find(name);
  if (entry == nullptr) return std::nullopt;
  return FoundConnection{.connection = from_yaml(*entry, path),
                         .saved_at = fmt::format("{}:{}", path, entry->line)};
}

InlineConnections::InlineConnections(std::vector<FoundConnection> connections) {
  inline_connections = std::move(connections);
}

InlineConnections::~InlineConnections() { inline_connections.clear(); }

}  // namespace howdah
