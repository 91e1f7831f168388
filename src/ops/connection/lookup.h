// From a connection's name to what it holds, wherever that is written down.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/connection.h"

namespace howdah {

struct FoundConnection {
  SavedConnection connection;
  /// "FILE:LINE".
  std::string saved_at;
};

/// In any letter case: an inline connection, or else one in `connections_file`.
std::optional<FoundConnection> find_connection(std::string_view name);

/// While it lives, the process has these connections beside the saved ones, and in place of those
/// of the same name. Make it before any thread looks one up.
class InlineConnections {
 public:
  explicit InlineConnections(std::vector<FoundConnection> connections);
  ~InlineConnections();
  InlineConnections(const InlineConnections&) = delete;
  InlineConnections& operator=(const InlineConnections&) = delete;
};

}  // namespace howdah
