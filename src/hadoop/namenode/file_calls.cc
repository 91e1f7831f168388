#include <limits>

#include "hadoop/namenode/call.h"
#include "hadoop/wire/blocks.h"

namespace howdah::hadoop {
namespace {

constexpr unsigned flag_create = 0x01;
constexpr unsigned flag_replicated = 0x80;

ErasurePolicy policy_of(const wire_ErasurePolicy* policy) {
  const auto* schema = wire_ErasurePolicy_schema(policy);
  if (schema == nullptr) return ErasurePolicy::built_in(wire_ErasurePolicy_id(policy));
  return {.name = copy(wire_ErasurePolicy_name(policy)),
          .codec = copy(wire_ErasurePolicy_Schema_codec(schema)),
          .data_blocks = wire_ErasurePolicy_Schema_data_blocks(schema),
          .parity_blocks = wire_ErasurePolicy_Schema_parity_blocks(schema),
          .cell_size = wire_ErasurePolicy_cell_size(policy)};
}

std::optional<Encryption> encryption_of(const wire_Encryption* encryption) {
  if (encryption == nullptr) return std::nullopt;
  return Encryption{.suite = wire_Encryption_suite(encryption),
                    .protocol_version = wire_Encryption_protocol_version(encryption),
                    .wrapped_key = copy(wire_Encryption_wrapped_key(encryption)),
                    .iv = copy(wire_Encryption_iv(encryption)),
                    .key_name = copy(wire_Encryption_key_name(encryption)),
                    .key_version = copy(wire_Encryption_key_version(encryption))};
}

Encoding encoding_of(const wire_Encryption* encryption, const wire_ErasurePolicy* erasure) {
  Encoding encoding{.encryption = encryption_of(encryption)};
  if (erasure != nullptr) encoding.erasure = policy_of(erasure);
  return encoding;
}

FileLayout layout_of(const wire_LocateReply* reply) {
  const auto* found = wire_LocateReply_layout(reply);
  if (found == nullptr) fail(ErrorCode::not_found, "no such file");
  FileLayout layout{.length = wire_LocateReply_Layout_length(found),
                    .is_open = wire_LocateReply_Layout_is_open(found),
                    .encoding = encoding_of(wire_LocateReply_Layout_encryption(found),
                                            wire_LocateReply_Layout_erasure(found))};
  const auto* last = wire_LocateReply_Layout_last(found);
  if (last != nullptr && !wire_LocateReply_Layout_last_is_complete(found)) {
    layout.open_block = from_wire(last);
  }
  for (const auto* item : items(wire_LocateReply_Layout_blocks, found)) {
    LocatedBlock located = from_wire(item);
    if (layout.open_block && layout.open_block->block.id == located.block.id) continue;
    layout.blocks.push_back(std::move(located));
  }
  return layout;
}

OpenFile open_file_of(const std::string& path, const wire_Status* status) {
  if (status == nullptr) fail(ErrorCode::protocol, "the NameNode did not describe the open file");
  return {.path = path,
          .id = wire_Status_id(status),
          .length = wire_Status_length(status),
          .block_size = wire_Status_block_size(status),
          .replication = wire_Status_replication(status),
          .encoding = encoding_of(wire_Status_encryption(status), wire_Status_erasure(status)),
          .name_space = copy(wire_Status_name_space(status))};
}

Future<LocatedBlock> decode_block(Future<std::string> reply) {
  return decode(std::move(reply), wire_BlockReply_parse_ex, [](const wire_BlockReply* message) {
    return from_wire(wire_BlockReply_block(message));
  });
}

Future<std::string> take_file(NameNodeChannel& channel, const Method& method, std::string_view path,
                              std::string_view client) {
  const Arena arena;
  auto* request = wire_TakeFileRequest_new(arena);
  wire_TakeFileRequest_set_path(request, to_wire(path));
  wire_TakeFileRequest_set_client(request, to_wire(client));
  return channel.call(method, arena.serialize(wire_TakeFileRequest_serialize, request));
}

}  // namespace

Future<FileLayout> NameNode::locate(std::string_view path) {
  return locate(path, 0, std::numeric_limits<std::int64_t>::max());
}

Future<FileLayout> NameNode::locate(std::string_view path, std::uint64_t offset,
                                    std::uint64_t length) {
  const Arena arena;
  auto* request = wire_LocateRequest_new(arena);
  wire_LocateRequest_set_path(request, to_wire(path));
  wire_LocateRequest_set_offset(request, offset);
  wire_LocateRequest_set_length(request, length);
  return decode(channel_.call({.name = "getBlockLocations"},
                              arena.serialize(wire_LocateRequest_serialize, request)),
                wire_LocateReply_parse_ex, layout_of);
}

Future<std::optional<Encryption>> NameNode::encryption(std::string_view path) {
  return decode(
      call_with_name(channel_, {.name = "getFileInfo"}, path), wire_StatusReply_parse_ex,
      [](const wire_StatusReply* reply) {
        const wire_Status* status = wire_StatusReply_status(reply);
        return encryption_of(status != nullptr ? wire_Status_encryption(status) : nullptr);
      });
}

Future<void> NameNode::report_corrupt(const LocatedBlock& block) {
  const Arena arena;
  auto* request = wire_ReportCorruptRequest_new(arena);
  fill(wire_ReportCorruptRequest_add_blocks(request, arena), block, arena);
  return decode_nothing(channel_.call(
      {.name = "reportBadBlocks"}, arena.serialize(wire_ReportCorruptRequest_serialize, request)));
}

Future<OpenFile> NameNode::create(const std::string& path, const NewFile& settings) {
  const Arena arena;
  auto* request = wire_CreateRequest_new(arena);
  wire_CreateRequest_set_path(request, to_wire(path));
  fill(wire_CreateRequest_mutable_masked(request, arena),
       wire_CreateRequest_mutable_unmasked(request, arena), settings.mode);
  wire_CreateRequest_set_client(request, to_wire(client_name_));
  wire_CreateRequest_set_flags(request, flag_create | (settings.replicated ? flag_replicated : 0));
  wire_CreateRequest_set_with_parents(request, true);
  wire_CreateRequest_set_replication(request, settings.replication);
  wire_CreateRequest_set_block_size(request, settings.block_size);
  wire_CreateRequest_add_zone_protocol_versions(request, zone_protocol_version, arena);
  return decode(channel_.call({.name = "create", .effect = Effect::at_most_once},
                              arena.serialize(wire_CreateRequest_serialize, request)),
                wire_StatusReply_parse_ex, [path](const wire_StatusReply* reply) {
                  return open_file_of(path, wire_StatusReply_status(reply));
                });
}

Future<OpenFile> NameNode::append(const std::string& path) {
  return decode(
      take_file(channel_, {.name = "append", .effect = Effect::at_most_once}, path, client_name_),
      wire_AppendReply_parse_ex, [path](const wire_AppendReply* reply) {
        OpenFile file = open_file_of(path, wire_AppendReply_status(reply));
        if (const auto* last = wire_AppendReply_last(reply)) file.last_block = from_wire(last);
        return file;
      });
}

Future<LocatedBlock> NameNode::add_block(const OpenFile& file, const std::optional<Block>& previous,
                                         std::span<const Replica> excluded) {
  const Arena arena;
  auto* request = wire_AddBlockRequest_new(arena);
  wire_AddBlockRequest_set_path(request, to_wire(file.path));
  wire_AddBlockRequest_set_client(request, to_wire(client_name_));
  if (previous) fill(wire_AddBlockRequest_mutable_previous(request, arena), *previous);
  for (const Replica& node : excluded) {
    fill(wire_AddBlockRequest_add_excluded(request, arena), node, arena);
  }
  wire_AddBlockRequest_set_file_id(request, file.id);
  return decode_block(channel_.call({.name = "addBlock"},
                                    arena.serialize(wire_AddBlockRequest_serialize, request)));
}

Future<void> NameNode::abandon_block(const OpenFile& file, const Block& block) {
  const Arena arena;
  auto* request = wire_AbandonBlockRequest_new(arena);
  fill(wire_AbandonBlockRequest_mutable_block(request, arena), block);
  wire_AbandonBlockRequest_set_path(request, to_wire(file.path));
  wire_AbandonBlockRequest_set_client(request, to_wire(client_name_));
  wire_AbandonBlockRequest_set_file_id(request, file.id);
  return decode_nothing(channel_.call(
      {.name = "abandonBlock"}, arena.serialize(wire_AbandonBlockRequest_serialize, request)));
}

Future<LocatedBlock> NameNode::add_replica(const OpenFile& file, const LocatedBlock& block,
                                           std::span<const Replica> excluded) {
  const Arena arena;
  auto* request = wire_AddNodeRequest_new(arena);
  wire_AddNodeRequest_set_path(request, to_wire(file.path));
  fill(wire_AddNodeRequest_mutable_block(request, arena), block.block);
  for (const Replica& replica : block.replicas) {
    fill(wire_AddNodeRequest_add_present(request, arena), replica, arena);
    wire_AddNodeRequest_add_present_storage_ids(request, to_wire(replica.storage_id), arena);
  }
  for (const Replica& node : excluded) {
    fill(wire_AddNodeRequest_add_excluded(request, arena), node, arena);
  }
  wire_AddNodeRequest_set_count(request, 1);
  wire_AddNodeRequest_set_client(request, to_wire(client_name_));
  wire_AddNodeRequest_set_file_id(request, file.id);
  return decode_block(channel_.call({.name = "getAdditionalDatanode"},
                                    arena.serialize(wire_AddNodeRequest_serialize, request)));
}

Future<LocatedBlock> NameNode::new_stamp(const Block& block) {
  const Arena arena;
  auto* request = wire_NewStampRequest_new(arena);
  fill(wire_NewStampRequest_mutable_block(request, arena), block);
  wire_NewStampRequest_set_client(request, to_wire(client_name_));
  return decode_block(channel_.call({.name = "updateBlockForPipeline"},
                                    arena.serialize(wire_NewStampRequest_serialize, request)));
}

Future<void> NameNode::update_pipeline(const Block& before, const LocatedBlock& after) {
  const Arena arena;
  auto* request = wire_UpdatePipelineRequest_new(arena);
  wire_UpdatePipelineRequest_set_client(request, to_wire(client_name_));
  fill(wire_UpdatePipelineRequest_mutable_before(request, arena), before);
  fill(wire_UpdatePipelineRequest_mutable_after(request, arena), after.block);
  for (const Replica& replica : after.replicas) {
    fill(wire_UpdatePipelineRequest_add_nodes(request, arena), replica);
    wire_UpdatePipelineRequest_add_storage_ids(request, to_wire(replica.storage_id), arena);
  }
  return decode_nothing(
      channel_.call({.name = "updatePipeline", .effect = Effect::at_most_once},
                    arena.serialize(wire_UpdatePipelineRequest_serialize, request)));
}

Future<void> NameNode::persist(const OpenFile& file,
                               std::optional<std::uint64_t> last_block_length) {
  const Arena arena;
  auto* request = wire_PersistRequest_new(arena);
  wire_PersistRequest_set_path(request, to_wire(file.path));
  wire_PersistRequest_set_client(request, to_wire(client_name_));
  if (last_block_length) {
    wire_PersistRequest_set_last_block_length(request,
                                              static_cast<std::int64_t>(*last_block_length));
  }
  wire_PersistRequest_set_file_id(request, file.id);
  return decode_nothing(channel_.call({.name = "fsync", .effect = Effect::repeatable_change},
                                      arena.serialize(wire_PersistRequest_serialize, request)));
}

Future<bool> NameNode::complete(const OpenFile& file, const std::optional<Block>& last) {
  const Arena arena;
  auto* request = wire_CompleteRequest_new(arena);
  wire_CompleteRequest_set_path(request, to_wire(file.path));
  wire_CompleteRequest_set_client(request, to_wire(client_name_));
  if (last) fill(wire_CompleteRequest_mutable_last(request, arena), *last);
  wire_CompleteRequest_set_file_id(request, file.id);
  return decode_yes_no(channel_.call({.name = "complete", .effect = Effect::repeatable_change},
                                     arena.serialize(wire_CompleteRequest_serialize, request)));
}

Future<void> NameNode::renew_lease(std::span<const std::string> namespaces) {
  const Arena arena;
  auto* request = wire_RenewLeaseRequest_new(arena);
  wire_RenewLeaseRequest_set_client(request, to_wire(client_name_));
  for (const std::string& name : namespaces) {
    wire_RenewLeaseRequest_add_namespaces(request, to_wire(name), arena);
  }
  return decode_nothing(channel_.call({.name = "renewLease", .urgent = true},
                                      arena.serialize(wire_RenewLeaseRequest_serialize, request)));
}

Future<bool> NameNode::recover_lease(std::string_view path) {
  return decode_yes_no(take_file(channel_, {.name = "recoverLease"}, path, client_name_));
}

}  // namespace howdah::hadoop
