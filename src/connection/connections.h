#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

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

/// From the paths that users write to stores, each made on first use and then shared. Thread-safe.
class Connections {
 public:
  explicit Connections(ClientOptions options);
  ~Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  /// Contacts no server. The same store is returned for every path of one file system.
  Location resolve(std::string_view path, Intent intent);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace howdah
