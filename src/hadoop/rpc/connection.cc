// The client opens with a preamble and a greeting, and may send calls without waiting:
//
//   preamble  "hrpc" | version 9 | service class 0 | authentication (0: simple)
//   frame     u32 length | messages, each behind a varint length
//     greeting  CallHeader (id -3) | Greeting
//     call      CallHeader | MethodHeader | request
//     reply     ReplyHeader | response, on success
#include "hadoop/rpc/connection.h"

#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/arena.h"
#include "hadoop/wire/framing.h"
#include "rpc.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::string_view preamble{"hrpc\x09\x00\x00", 7};
constexpr std::int32_t greeting_call_id = -3;
constexpr std::int32_t protobuf_engine = 2;
constexpr std::int32_t status_success = 0;
constexpr std::int32_t status_error = 1;
constexpr std::size_t length_size = 4;

RpcReply parse_reply(std::string_view frame) {
  const auto next_message = [&] {
    const auto message = take_delimited(frame, frame.size());
    if (!message) fail(ErrorCode::protocol, "the server sent a reply that is cut short");
    return *message;
  };
  const Arena arena;
  const auto* header = arena.parse(wire_ReplyHeader_parse_ex, next_message());
  const auto call_id = static_cast<std::int32_t>(wire_ReplyHeader_call_id(header));
  const std::int32_t status = wire_ReplyHeader_status(header);
  if (status == status_success) return {.call_id = call_id, .body = std::string(next_message())};
  return {.call_id = call_id,
          .body = std::unexpected(remote_error(view(wire_ReplyHeader_exception(header)),
                                               view(wire_ReplyHeader_trace(header)))),
          .fatal = status != status_error};
}

}  // namespace

RpcConnection::RpcConnection(const net::Endpoint& server, const RpcConnectionOptions& options,
                             std::string client_id)
    : options_(options),
      client_id_(std::move(client_id)),
      stream_(server, options.connect_timeout, options.call_timeout),
      output_(preamble) {
  stream_.read_ahead(std::size_t{128} << 10U);
  const Arena arena;
  auto* greeting = wire_Greeting_new(arena);
  auto* users = wire_Greeting_mutable_users(greeting, arena);
  wire_Greeting_Users_set_effective(users, to_wire(options.identity.effective_user()));
  if (!options.identity.proxy_user.empty()) {
    wire_Greeting_Users_set_real(users, to_wire(options.identity.user));
  }
  wire_Greeting_set_protocol(greeting, to_wire(options.protocol));
  queue_frame(greeting_call_id, -1, {arena.serialize(wire_Greeting_serialize, greeting)});
}

void RpcConnection::queue(std::int32_t call_id, int retries, std::string_view method,
                          std::string_view request) {
  const Arena arena;
  auto* header = wire_MethodHeader_new(arena);
  wire_MethodHeader_set_method(header, to_wire(method));
  wire_MethodHeader_set_protocol(header, to_wire(options_.protocol));
  wire_MethodHeader_set_version(header, 1);
  queue_frame(call_id, retries, {arena.serialize(wire_MethodHeader_serialize, header), request});
}

void RpcConnection::queue_frame(std::int32_t call_id, int retries,
                                std::initializer_list<std::string_view> messages) {
  const Arena arena;
  auto* header = wire_CallHeader_new(arena);
  wire_CallHeader_set_engine(header, protobuf_engine);
  wire_CallHeader_set_part(header, 0);
  wire_CallHeader_set_call_id(header, call_id);
  wire_CallHeader_set_client_id(header, to_wire(client_id_));
  wire_CallHeader_set_retries(header, retries);

  const std::size_t start = output_.size();
  output_.append(length_size, '\0');
  append_delimited(output_, arena.serialize(wire_CallHeader_serialize, header));
  for (const std::string_view message : messages) append_delimited(output_, message);
  store_big_endian(&output_[start],
                   static_cast<std::uint32_t>(output_.size() - start - length_size));
}

void RpcConnection::flush() {
  if (!output_.empty()) output_.erase(0, stream_.try_send(output_));
}

void RpcConnection::wait(Deadline deadline, const Waker& waker) const {
  std::ignore = stream_.wait(!output_.empty(), deadline, &waker);
}

std::size_t RpcConnection::next_frame_size() const {
  const std::string_view input = stream_.received();
  if (input.size() < length_size) return length_size;
  const auto length = load_big_endian<std::uint32_t>(input.data());
  if (input.starts_with("HTTP")) {
    fail(ErrorCode::protocol, "{} is a web port; give the NameNode's RPC port, usually 8020",
         stream_.peer());
  }
  if (length > options_.max_reply_size) {
    fail(ErrorCode::protocol,
         "{} sent a reply of {} bytes, more than ipc.maximum.response.length allows; check that "
         "this is the RPC port of Hadoop 2.7 or later",
         stream_.peer(), length);
  }
  return length_size + length;
}

std::optional<RpcReply> RpcConnection::receive() {
  while (stream_.received().size() < next_frame_size()) {
    if (!stream_.try_receive(next_frame_size())) return std::nullopt;
  }
  return parse_reply(stream_.take(next_frame_size()).substr(length_size));
}

}  // namespace howdah::hadoop
