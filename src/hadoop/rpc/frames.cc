#include "hadoop/rpc/frames.h"

#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/arena.h"
#include "hadoop/wire/framing.h"
#include "rpc.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::int32_t protobuf_engine = 2;
constexpr std::int32_t status_success = 0;
constexpr std::int32_t status_error = 1;

}  // namespace

void append_call(std::string& out, const CallHeader& header,
                 std::initializer_list<std::string_view> messages) {
  const Arena arena;
  auto* encoded = wire_CallHeader_new(arena);
  wire_CallHeader_set_engine(encoded, protobuf_engine);
  wire_CallHeader_set_part(encoded, 0);
  wire_CallHeader_set_call_id(encoded, header.call_id);
  wire_CallHeader_set_client_id(encoded, to_wire(header.client_id));
  wire_CallHeader_set_retries(encoded, header.retries);
  if (header.state.transaction) wire_CallHeader_set_transaction(encoded, *header.state.transaction);
  if (!header.state.federated.empty()) {
    wire_CallHeader_set_federated(encoded, to_wire(header.state.federated));
  }
  append_delimited(out, arena.serialize(wire_CallHeader_serialize, encoded));
  for (const std::string_view message : messages) append_delimited(out, message);
}

void append_frame(std::string& out, const CallHeader& header,
                  std::initializer_list<std::string_view> messages) {
  const std::size_t start = out.size();
  out.append(frame_length_size, '\0');
  append_call(out, header, messages);
  store_big_endian(&out[start], static_cast<std::uint32_t>(out.size() - start - frame_length_size));
}

std::size_t next_frame_size(const net::Stream& stream, std::size_t limit) {
  const std::string_view input = stream.received();
  if (input.size() < frame_length_size) return frame_length_size;
  const auto length = load_big_endian<std::uint32_t>(&input.front());
  if (input.starts_with("HTTP")) {
    fail(ErrorCode::protocol, "{} is a web port; give the NameNode's RPC port, usually 8020",
         stream.peer());
  }
  if (length > limit) {
    fail(ErrorCode::protocol,
         "{} sent a reply of {} bytes, more than ipc.maximum.response.length allows; check that "
         "this is the RPC port of Hadoop 2.7 or later",
         stream.peer(), length);
  }
  return frame_length_size + length;
}

RpcReply parse_reply(std::string_view content) {
  const auto next_message = [&] {
    const auto message = take_delimited(content, content.size());
    if (!message) fail(ErrorCode::protocol, "the server sent a reply that is cut short");
    return *message;
  };
  const Arena arena;
  const auto* header = arena.parse(wire_ReplyHeader_parse_ex, next_message());
  const auto call_id = static_cast<std::int32_t>(wire_ReplyHeader_call_id(header));
  const std::int32_t status = wire_ReplyHeader_status(header);
  StateIds state{.federated = copy(wire_ReplyHeader_federated(header))};
  if (wire_ReplyHeader_has_transaction(header)) {
    state.transaction = wire_ReplyHeader_transaction(header);
  }
  if (status == status_success) {
    return {.call_id = call_id, .body = std::string(next_message()), .state = std::move(state)};
  }
  return {.call_id = call_id,
          .body = std::unexpected(remote_error(view(wire_ReplyHeader_exception(header)),
                                               view(wire_ReplyHeader_trace(header)))),
          .fatal = status != status_error,
          .state = std::move(state)};
}

}  // namespace howdah::hadoop
