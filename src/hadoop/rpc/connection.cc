// The client opens with a preamble, authenticates if it announced SASL, greets, and may then send
// calls without waiting:
//
//   preamble  "hrpc" | version 9 | service class 0 | 0 for simple authentication, -33 for SASL
#include "hadoop/rpc/connection.h"

#include "hadoop/wire/arena.h"
#include "rpc.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::string_view simple_preamble{"hrpc\x09\x00\x00", 7};
constexpr std::string_view sasl_preamble{"hrpc\x09\x00\xdf", 7};
constexpr std::int32_t greeting_call_id = -3;

}  // namespace

RpcConnection::RpcConnection(const net::Endpoint& server, const RpcConnectionOptions& options,
                             std::string client_id)
    : options_(options),
      client_id_(std::move(client_id)),
      stream_(server, options.connect_timeout, options.call_timeout) {
  stream_.read_ahead(std::size_t{128} << 10U);
  if (options.identity.kerberos || options.security.token) {
    stream_.send(sasl_preamble);
    agreement_ = authenticate(stream_, server.host, options.identity, options.security,
                              options.max_reply_size);
  } else {
    output_ = simple_preamble;
  }
  queue_greeting();
}

void RpcConnection::queue_greeting() {
  const Identity& identity = options_.identity;
  const Arena arena;
  auto* greeting = wire_Greeting_new(arena);
  wire_Greeting_set_protocol(greeting, to_wire(options_.protocol));
  auto* users = wire_Greeting_mutable_users(greeting, arena);
  // A token says itself whose it is. Under Kerberos, any name but the principal asks to be a proxy.
  if (agreement_.method == Agreement::Method::kerberos) {
    wire_Greeting_Users_set_effective(
        users, to_wire(identity.proxy_user.empty() ? agreement_.client : identity.proxy_user));
  } else if (agreement_.method == Agreement::Method::simple) {
    wire_Greeting_Users_set_effective(users, to_wire(identity.effective_user()));
    if (!identity.proxy_user.empty()) wire_Greeting_Users_set_real(users, to_wire(identity.user));
  }
  append_frame(output_, {.client_id = client_id_, .call_id = greeting_call_id},
               {arena.serialize(wire_Greeting_serialize, greeting)});
}

void RpcConnection::queue(std::int32_t call_id, int retries, std::string_view method,
                          std::string_view request, bool with_state) {
  const Arena arena;
  auto* header = wire_MethodHeader_new(arena);
  wire_MethodHeader_set_method(header, to_wire(method));
  wire_MethodHeader_set_protocol(header, to_wire(options_.protocol));
  wire_MethodHeader_set_version(header, 1);
  append_frame(output_,
               {.client_id = client_id_,
                .call_id = call_id,
                .retries = retries,
                .state = with_state ? options_.state->ids() : StateIds()},
               {arena.serialize(wire_MethodHeader_serialize, header), request});
}

void RpcConnection::flush() {
  if (!output_.empty()) output_.erase(0, stream_.try_send(output_));
}

void RpcConnection::wait(Deadline deadline, const Waker& waker) const {
  std::ignore = stream_.wait(!output_.empty(), deadline, &waker);
}

std::optional<RpcReply> RpcConnection::receive() {
  while (true) {
    const std::size_t size = next_frame_size(stream_, options_.max_reply_size);
    if (stream_.received().size() >= size) {
      RpcReply reply = parse_reply(stream_.take(size).substr(frame_length_size));
      if (options_.state) options_.state->merge(reply.state);
      return reply;
    }
    if (!stream_.try_receive(size)) return std::nullopt;
  }
}

}  // namespace howdah::hadoop
