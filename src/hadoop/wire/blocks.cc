#include "hadoop/wire/blocks.h"

namespace howdah::hadoop {

void fill(wire_Block* out, const Block& block) {
  wire_Block_set_pool(out, to_wire(block.pool));
  wire_Block_set_id(out, block.id);
  wire_Block_set_stamp(out, block.stamp);
  wire_Block_set_length(out, block.length);
}

void fill(wire_Token* out, const Token& token) {
  wire_Token_set_identifier(out, to_wire(token.identifier));
  wire_Token_set_password(out, to_wire(token.password));
  wire_Token_set_kind(out, to_wire(token.kind));
  wire_Token_set_service(out, to_wire(token.service));
}

void fill(wire_NodeAddress* out, const Replica& replica) {
  wire_NodeAddress_set_ip(out, to_wire(replica.ip));
  wire_NodeAddress_set_host(out, to_wire(replica.host));
  wire_NodeAddress_set_uuid(out, to_wire(replica.uuid));
  wire_NodeAddress_set_transfer_port(out, replica.transfer_port);
  wire_NodeAddress_set_web_port(out, replica.web_port);
  wire_NodeAddress_set_rpc_port(out, replica.rpc_port);
}

void fill(wire_Node* out, const Replica& replica, const Arena& arena) {
  fill(wire_Node_mutable_address(out, arena), replica);
  if (!replica.rack.empty()) wire_Node_set_rack(out, to_wire(replica.rack));
}

void fill(wire_LocatedBlock* out, const LocatedBlock& located, const Arena& arena) {
  fill(wire_LocatedBlock_mutable_block(out, arena), located.block);
  wire_LocatedBlock_set_offset(out, located.offset);
  wire_LocatedBlock_set_corrupt(out, false);
  fill(wire_LocatedBlock_mutable_token(out, arena), located.token);
  for (const Replica& replica : located.replicas) {
    fill(wire_LocatedBlock_add_nodes(out, arena), replica, arena);
    wire_LocatedBlock_add_storage_types(out, replica.storage_type, arena);
    wire_LocatedBlock_add_storage_ids(out, to_wire(replica.storage_id), arena);
  }
}

Token from_wire(const wire_Token* token) {
  return {.identifier = copy(wire_Token_identifier(token)),
          .password = copy(wire_Token_password(token)),
          .kind = copy(wire_Token_kind(token)),
          .service = copy(wire_Token_service(token))};
}

LocatedBlock from_wire(const wire_LocatedBlock* located) {
  const wire_Block* block = wire_LocatedBlock_block(located);
  LocatedBlock result{.block = {.pool = copy(wire_Block_pool(block)),
                                .id = wire_Block_id(block),
                                .stamp = wire_Block_stamp(block),
                                .length = wire_Block_length(block)},
                      .offset = wire_LocatedBlock_offset(located),
                      .token = from_wire(wire_LocatedBlock_token(located))};
  const std::string_view indices = view(wire_LocatedBlock_indices(located));
  result.indices.assign(indices.begin(), indices.end());
  for (const wire_Token* token : items(wire_LocatedBlock_tokens, located)) {
    result.tokens.push_back(from_wire(token));
  }
  const auto storage_types = items(wire_LocatedBlock_storage_types, located);
  const auto storage_ids = items(wire_LocatedBlock_storage_ids, located);
  for (const wire_Node* node : items(wire_LocatedBlock_nodes, located)) {
    const wire_NodeAddress* address = wire_Node_address(node);
    Replica replica{
        .ip = copy(wire_NodeAddress_ip(address)),
        .host = copy(wire_NodeAddress_host(address)),
        .uuid = copy(wire_NodeAddress_uuid(address)),
        .transfer_port = static_cast<std::uint16_t>(wire_NodeAddress_transfer_port(address)),
        .web_port = static_cast<std::uint16_t>(wire_NodeAddress_web_port(address)),
        .rpc_port = static_cast<std::uint16_t>(wire_NodeAddress_rpc_port(address)),
        .rack = copy(wire_Node_rack(node))};
    const std::size_t index = result.replicas.size();
    if (index < storage_types.size()) replica.storage_type = storage_types[index];
    if (index < storage_ids.size()) replica.storage_id = copy(storage_ids[index]);
    result.replicas.push_back(std::move(replica));
  }
  return result;
}

}  // namespace howdah::hadoop
