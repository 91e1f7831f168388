#include "hadoop/rpc/seen_state.h"

#include <algorithm>

#include "hadoop/wire/arena.h"
#include "rpc.upb.h"

namespace howdah::hadoop {

void SeenState::merge(const StateIds& reply) {
  const std::scoped_lock lock(mutex_);
  ids_.transaction = std::max(ids_.transaction, reply.transaction);
  if (reply.federated.empty() || reply.federated == ids_.federated) return;

  const Arena arena;
  const auto* told = arena.parse(wire_FederatedState_parse_ex, reply.federated);
  for (const auto* one : items(wire_FederatedState_namespaces, told)) {
    const std::int64_t id = wire_FederatedState_Namespace_transaction(one);
    std::int64_t& known =
        namespaces_.try_emplace(copy(wire_FederatedState_Namespace_name(one)), id).first->second;
    known = std::max(known, id);
  }
  auto* merged = wire_FederatedState_new(arena);
  for (const auto& [name, id] : namespaces_) {
    auto* one = wire_FederatedState_add_namespaces(merged, arena);
    wire_FederatedState_Namespace_set_name(one, to_wire(name));
    wire_FederatedState_Namespace_set_transaction(one, id);
  }
  ids_.federated = arena.serialize(wire_FederatedState_serialize, merged);
}

StateIds SeenState::ids() const {
  const std::scoped_lock lock(mutex_);
  return ids_;
}

bool SeenState::has_transaction() const {
  const std::scoped_lock lock(mutex_);
  return ids_.transaction.has_value();
}

bool SeenState::is_federated() const {
  const std::scoped_lock lock(mutex_);
  return !namespaces_.empty();
}

}  // namespace howdah::hadoop
