#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/fork.h"

namespace howdah {

/// A password or an endpoint is meant for one server, though its key may not say which. This knows
/// the servers that a client wants each such setting for. Copies share that. Thread-safe.
class SoleServers {
 public:
  using Keys = std::set<std::string, std::less<>>;

  /// For a saved connection, whose settings are its own but for `keys_of_run`.
  [[nodiscard]] SoleServers for_connection(std::string name, Keys keys_of_run) const {
    SoleServers made = *this;
    made.connection_ = std::move(name);
    made.keys_of_run_ = std::move(keys_of_run);
    return made;
  }

  [[nodiscard]] bool is_connections_own(std::string_view key) const {
    return !connection_.empty() && !keys_of_run_.contains(key);
  }

  /// Whether `server` is the only one that has asked for the setting `key`, now or earlier.
  [[nodiscard]] bool claim(std::string_view key, const std::string& server) const {
    Claims& claims = claims_->get();
    const std::scoped_lock lock(claims.mutex);
    const std::string owner = is_connections_own(key) ? connection_ : "";
    std::string& sole = claims.servers.try_emplace({owner, std::string(key)}, server).first->second;
    if (sole != server) sole.clear();
    return !sole.empty();
  }

 private:
  struct Claims {
    std::mutex mutex;
    /// By connection and key. Empty once two have asked.
    std::map<std::pair<std::string, std::string>, std::string> servers;
  };

  std::shared_ptr<PerProcess<Claims>> claims_ = std::make_shared<PerProcess<Claims>>();
  std::string connection_;
  Keys keys_of_run_;
};

}  // namespace howdah
