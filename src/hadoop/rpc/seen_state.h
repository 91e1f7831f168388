#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace howdah::hadoop {

/// How far the namespace had come, as replies tell it. An observer holds a call that carries this
/// until it has come as far, and refuses one that does not.
struct StateIds {
  /// A NameNode's last transaction.
  std::optional<std::int64_t> transaction;
  /// A router's, for each of its namespaces, still encoded.
  std::string federated;
};

/// The newest state seen from any server of one nameservice. Thread-safe.
class SeenState {
 public:
  void merge(const StateIds& reply);
  [[nodiscard]] StateIds ids() const;

  [[nodiscard]] bool has_transaction() const;
  /// Whether the servers have turned out to be routers that pass reads on to observers.
  [[nodiscard]] bool is_federated() const;

 private:
  mutable std::mutex mutex_;
  StateIds ids_;
  std::map<std::string, std::int64_t> namespaces_;
};

}  // namespace howdah::hadoop
