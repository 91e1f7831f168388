#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/client.h"
#include "store/store.h"

namespace howdah {

/// What an operation means to do with a path. It decides whether a bare path may be local.
enum class Intent : std::uint8_t {
  read,
  /// A bare path is refused when no default file system is configured.
  change,
  /// As `change`, and a local path must be written with "file:".
  remove,
};

/// What a cluster is reached with: a client's own options, or a saved connection's.
struct ClusterSource {
  ClientOptions options;
  /// The saved connection's name as it is printed, and its "FILE:LINE". Else both are empty.
  std::string connection;
  std::string saved_at;
};

/// Gives the saved connection of a name in lower case, for a client with these options, or throws.
using FindConnection = std::function<ClusterSource(std::string_view name, const ClientOptions&)>;

/// From the paths that users write to stores, each made on first use and then shared. Thread-safe.
class Connections {
 public:
  explicit Connections(ClientOptions options, FindConnection find_saved = {});
  ~Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  /// Contacts no server. The same store is returned for every path of one file system.
  Location resolve(std::string_view path, Intent intent);

  /// Tells of a path that will be resolved later, so that no server is meanwhile taken for the only
  /// one and sent a secret that is another's. A mistake in it is left for `resolve` to report.
  void expect(std::string_view path);

  /// From now on, nothing can be changed through what `resolve` gives. Not thread-safe.
  void make_read_only();
  [[nodiscard]] bool is_read_only() const { return static_cast<bool>(guard_); }

  /// What `resolve` would use for `path`. It reads no Hadoop configuration.
  [[nodiscard]] ClusterSource source_of(std::string_view path) const;
  /// The saved connections in use, unless a path has also needed the client's own options.
  [[nodiscard]] std::vector<std::string> sole_connections() const;

 private:
  class State;
  std::unique_ptr<State> state_;
  std::function<Location(const Location&)> guard_;
};

}  // namespace howdah
