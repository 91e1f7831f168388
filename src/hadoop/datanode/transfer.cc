#include "hadoop/datanode/transfer.h"

#include <algorithm>
#include <ranges>

#include "datanode.upb.h"
#include "hadoop/wire/blocks.h"
#include "hadoop/wire/framing.h"
#include "namenode.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::uint16_t protocol_version = 28;
constexpr std::size_t max_reply_size = std::size_t{1} << 20U;

enum class Operation : std::uint8_t {
  write = 80,
  read = 81,
  checksum = 85,
  copy = 86,
  group_checksum = 90
};

constexpr std::int32_t md5_kind = 1;
constexpr std::int32_t composite_kind = 2;

void fill(wire_Operation_Subject* subject, const Block& block, const Token& token,
          const Arena& arena) {
  hadoop::fill(wire_Operation_Subject_mutable_block(subject, arena), block);
  hadoop::fill(wire_Operation_Subject_mutable_token(subject, arena), token);
}

void fill(wire_Operation* out, const Block& block, const Token& token, std::string_view client,
          const Arena& arena) {
  fill(wire_Operation_mutable_subject(out, arena), block, token, arena);
  wire_Operation_set_client(out, to_wire(client));
}

std::string_view checksum_request(const LocatedBlock& block, std::int32_t kind,
                                  const Arena& arena) {
  auto* request = wire_ChecksumRequest_new(arena);
  fill(wire_ChecksumRequest_mutable_subject(request, arena), block.block, block.token, arena);
  wire_ChecksumKind_set_kind(wire_ChecksumRequest_mutable_kind(request, arena), kind);
  return arena.serialize(wire_ChecksumRequest_serialize, request);
}

std::string_view group_checksum_request(const LocatedBlock& group, const ErasurePolicy& policy,
                                        std::int32_t kind, const Arena& arena) {
  auto* request = wire_GroupChecksumRequest_new(arena);
  fill(wire_GroupChecksumRequest_mutable_subject(request, arena), group.block, group.token, arena);
  auto* nodes = wire_GroupChecksumRequest_mutable_nodes(request, arena);
  for (const Replica& replica : group.replicas)
    hadoop::fill(wire_GroupChecksumRequest_Nodes_add_nodes(nodes, arena), replica, arena);
  for (const Token& token : group.tokens)
    hadoop::fill(wire_GroupChecksumRequest_add_tokens(request, arena), token);
  for (const std::uint8_t index : group.indices)
    wire_GroupChecksumRequest_add_indices(request, index, arena);
  wire_GroupChecksumRequest_set_length(request, group.block.length);
  wire_ChecksumKind_set_kind(wire_GroupChecksumRequest_mutable_kind(request, arena), kind);
  // Given an id that no built-in policy has, the DataNode goes by the description.
  constexpr std::uint32_t described = 127;
  auto* out = wire_GroupChecksumRequest_mutable_policy(request, arena);
  wire_ErasurePolicy_set_id(out, described);
  wire_ErasurePolicy_set_name(out, to_wire(policy.name));
  wire_ErasurePolicy_set_cell_size(out, static_cast<std::uint32_t>(policy.cell_size));
  auto* schema = wire_ErasurePolicy_mutable_schema(out, arena);
  wire_ErasurePolicy_Schema_set_codec(schema, to_wire(policy.codec));
  wire_ErasurePolicy_Schema_set_data_blocks(schema, static_cast<std::uint32_t>(policy.data_blocks));
  wire_ErasurePolicy_Schema_set_parity_blocks(schema,
                                              static_cast<std::uint32_t>(policy.parity_blocks));
  return arena.serialize(wire_GroupChecksumRequest_serialize, request);
}

std::optional<std::string_view> take_message(net::Stream& stream) {
  std::string_view rest = stream.received();
  const auto message = take_delimited(rest, max_reply_size);
  stream.consume(stream.received().size() - rest.size());
  return message;
}

void append_request(std::string& out, Operation operation, std::string_view request) {
  append_big_endian(out, protocol_version);
  append_big_endian(out, std::to_underlying(operation));
  append_delimited(out, request);
}

void append_read(std::string& out, std::string_view client, const LocatedBlock& block,
                 std::uint64_t offset, std::uint64_t length) {
  const Arena arena;
  auto* request = wire_ReadRequest_new(arena);
  fill(wire_ReadRequest_mutable_operation(request, arena), block.block, block.token, client, arena);
  wire_ReadRequest_set_offset(request, offset);
  wire_ReadRequest_set_length(request, length);
  append_request(out, Operation::read, arena.serialize(wire_ReadRequest_serialize, request));
}

void append_read_result(std::string& out, TransferStatus status) {
  const Arena arena;
  auto* result = wire_ReadResult_new(arena);
  wire_ReadResult_set_status(result, std::to_underlying(status));
  append_delimited(out, arena.serialize(wire_ReadResult_serialize, result));
}

/// The reply refers to the stream's buffer.
const wire_OperationReply* exchange(net::Stream& stream, Operation operation,
                                    std::string_view request, const Arena& arena) {
  std::string bytes;
  append_request(bytes, operation, request);
  stream.send(bytes);
  return arena.parse(wire_OperationReply_parse_ex, receive_message(stream));
}

TransferStatus status_of(const wire_OperationReply* reply) {
  return TransferStatus{wire_OperationReply_status(reply)};
}

std::string refusal(std::string_view node, const wire_OperationReply* reply) {
  const std::string_view explanation = view(wire_OperationReply_explanation(reply));
  return fmt::format("{} reported {}{}{}", node, describe(status_of(reply)),
                     explanation.empty() ? "" : ": ", explanation);
}

void require_success(const net::Stream& stream, const wire_OperationReply* reply) {
  if (status_of(reply) == TransferStatus::success) return;
  throw Error(
      status_of(reply) == TransferStatus::bad_token ? ErrorCode::permission_denied : ErrorCode::io,
      refusal(stream.peer(), reply));
}

}  // namespace

std::string_view receive_message(net::Stream& stream) {
  while (true) {
    if (const auto message = take_message(stream)) return *message;
    stream.peek(stream.received().size() + 1);
  }
}

std::string describe(TransferStatus status) {
  switch (status) {
    case TransferStatus::bad_checksum:
      return "a checksum error";
    case TransferStatus::bad_token:
      return "an invalid block token";
    case TransferStatus::restarting:
      return "that it is restarting";
    default:
      return fmt::format("an error (status {})", std::to_underlying(status));
  }
}

ReadStart request_read(net::Stream& stream, std::string_view client, const LocatedBlock& block,
                       std::uint64_t offset, std::uint64_t length) {
  std::string request;
  append_read(request, client, block, offset, length);
  stream.send(request);
  return receive_read_start(stream, offset);
}

void append_whole_read(std::string& out, std::string_view client, const LocatedBlock& block) {
  append_read(out, client, block, 0, block.block.length);
  // This makes no claim about checksums, which have yet to be seen.
  append_read_result(out, TransferStatus::success);
}

ReadStart receive_read_start(net::Stream& stream, std::uint64_t offset) {
  const Arena arena;
  const auto* reply = arena.parse(wire_OperationReply_parse_ex, receive_message(stream));
  require_success(stream, reply);

  const auto* start = wire_OperationReply_read_start(reply);
  if (start == nullptr || wire_OperationReply_ReadStart_offset(start) > offset) {
    fail(ErrorCode::protocol, "{} did not start the read where it was asked to", stream.peer());
  }
  const auto* checksum = wire_OperationReply_ReadStart_checksum(start);
  return {.checksum =
              Checksum::from_wire(wire_Checksum_type(checksum), wire_Checksum_chunk_size(checksum)),
          .offset = wire_OperationReply_ReadStart_offset(start)};
}

void confirm_read(net::Stream& stream, const Checksum& checksum) {
  std::string bytes;
  append_read_result(bytes, checksum.type == ChecksumType::none
                                ? TransferStatus::success
                                : TransferStatus::checksums_verified);
  stream.send(bytes);
}

std::optional<PipelineFault> request_write(net::Stream& stream, std::string_view client,
                                           const LocatedBlock& block, const WriteSetup& setup) {
  const Arena arena;
  auto* request = wire_WriteRequest_new(arena);
  Block announced = block.block;
  announced.length = setup.block_size;
  fill(wire_WriteRequest_mutable_operation(request, arena), announced, block.token, client, arena);
  wire_WriteRequest_set_stage(request, std::to_underlying(setup.stage));
  wire_WriteRequest_set_pipeline_size(request, static_cast<std::uint32_t>(block.replicas.size()));
  wire_WriteRequest_set_acknowledged(request, block.block.length);
  wire_WriteRequest_set_sent(request, setup.sent);
  wire_WriteRequest_set_new_stamp(request, setup.new_stamp);
  auto* checksum = wire_WriteRequest_mutable_checksum(request, arena);
  wire_Checksum_set_type(checksum, std::to_underlying(setup.checksum.type));
  wire_Checksum_set_chunk_size(checksum, setup.checksum.chunk_size);
  wire_WriteRequest_set_storage_type(request, block.replicas.front().storage_type);
  wire_WriteRequest_set_storage_id(request, to_wire(block.replicas.front().storage_id));
  for (const Replica& replica : block.replicas | std::views::drop(1)) {
    fill(wire_WriteRequest_add_downstream(request, arena), replica, arena);
    wire_WriteRequest_add_downstream_storage_types(request, replica.storage_type, arena);
    wire_WriteRequest_add_downstream_storage_ids(request, to_wire(replica.storage_id), arena);
  }
  const auto* reply = exchange(stream, Operation::write,
                               arena.serialize(wire_WriteRequest_serialize, request), arena);
  if (status_of(reply) == TransferStatus::success) return std::nullopt;

  const std::string_view named = view(wire_OperationReply_first_bad_node(reply));
  const auto bad = std::ranges::find(block.replicas, named, [](const Replica& replica) {
    return fmt::format("{}:{}", replica.ip, replica.transfer_port);
  });
  return PipelineFault{.node = bad == block.replicas.end()
                                   ? 0
                                   : static_cast<std::size_t>(bad - block.replicas.begin()),
                       .cause = refusal(named.empty() ? stream.peer() : named, reply),
                       .restarting = status_of(reply) == TransferStatus::restarting};
}

void request_copy(net::Stream& stream, std::string_view client, const LocatedBlock& block,
                  const Replica& target) {
  const Arena arena;
  auto* request = wire_CopyRequest_new(arena);
  fill(wire_CopyRequest_mutable_operation(request, arena), block.block, block.token, client, arena);
  fill(wire_CopyRequest_add_targets(request, arena), target, arena);
  wire_CopyRequest_add_storage_types(request, target.storage_type, arena);
  wire_CopyRequest_add_storage_ids(request, to_wire(target.storage_id), arena);
  require_success(stream, exchange(stream, Operation::copy,
                                   arena.serialize(wire_CopyRequest_serialize, request), arena));
}

BlockChecksum request_checksum(net::Stream& stream, const LocatedBlock& block,
                               const std::optional<ErasurePolicy>& erasure, bool composite) {
  const Arena arena;
  const std::int32_t kind = composite ? composite_kind : md5_kind;
  const auto* reply =
      erasure ? exchange(stream, Operation::group_checksum,
                         group_checksum_request(block, *erasure, kind, arena), arena)
              : exchange(stream, Operation::checksum, checksum_request(block, kind, arena), arena);
  require_success(stream, reply);
  const auto* sum = wire_OperationReply_block_checksum(reply);
  if (sum == nullptr) fail(ErrorCode::protocol, "{} sent no checksum", stream.peer());
  const auto* given = wire_OperationReply_BlockChecksum_kind(sum);
  return {.crc = Checksum::from_wire(wire_OperationReply_BlockChecksum_crc_type(sum),
                                     wire_OperationReply_BlockChecksum_chunk_size(sum)),
          .crc_count = wire_OperationReply_BlockChecksum_crc_count(sum),
          .is_composite = given != nullptr && wire_ChecksumKind_kind(given) == composite_kind,
          .bytes = copy(wire_OperationReply_BlockChecksum_value(sum))};
}

std::optional<Ack> take_ack(net::Stream& stream) {
  const auto bytes = take_message(stream);
  if (!bytes) return std::nullopt;
  const Arena arena;
  const auto* message = arena.parse(wire_Ack_parse_ex, *bytes);
  Ack ack{.sequence = wire_Ack_sequence(message)};
  for (const std::int32_t status : items(wire_Ack_statuses, message)) {
    ack.statuses.push_back(TransferStatus{status});
  }
  return ack;
}

}  // namespace howdah::hadoop
