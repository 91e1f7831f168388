#include "hadoop/namenode/call.h"
#include "hadoop/wire/blocks.h"
#include "security.upb.h"

namespace howdah::hadoop {
namespace {

Future<std::string> call_with_token(NameNodeChannel& channel, const Method& method,
                                    const Token& token) {
  const Arena arena;
  auto* request = wire_TokenHolder_new(arena);
  fill(wire_TokenHolder_mutable_token(request, arena), token);
  return channel.call(method, arena.serialize(wire_TokenHolder_serialize, request));
}

TransferKey key_of(const wire_TransferKeyReply* reply) {
  const auto* key = wire_TransferKeyReply_key(reply);
  if (key == nullptr) fail(ErrorCode::protocol, "the NameNode wants encryption and gives no key");
  // Unsigned on the wire, but DataNodes look it up as a signed number.
  return {.id = static_cast<std::int32_t>(wire_TransferKeyReply_Key_id(key)),
          .pool = copy(wire_TransferKeyReply_Key_pool(key)),
          .nonce = copy(wire_TransferKeyReply_Key_nonce(key)),
          .secret = copy(wire_TransferKeyReply_Key_secret(key)),
          .expires = Timestamp(Duration(wire_TransferKeyReply_Key_expires(key)))};
}

}  // namespace

Future<std::optional<std::string>> NameNode::zone_root(std::string_view path) {
  return decode(call_with_name(channel_, {.name = "getEZForPath"}, path), wire_ZoneReply_parse_ex,
                [](const wire_ZoneReply* reply) {
                  const auto* zone = wire_ZoneReply_zone(reply);
                  return zone == nullptr ? std::nullopt
                                         : std::optional(copy(wire_ZoneReply_Zone_path(zone)));
                });
}

Future<TransferKey> NameNode::transfer_key() {
  return decode(channel_.call({.name = "getDataEncryptionKey"}, {}), wire_TransferKeyReply_parse_ex,
                key_of);
}

Future<std::optional<Token>> NameNode::get_token(std::string_view renewer) {
  return decode(call_with_name(channel_, {.name = "getDelegationToken"}, renewer),
                wire_TokenHolder_parse_ex, [](const wire_TokenHolder* reply) {
                  const wire_Token* token = wire_TokenHolder_token(reply);
                  return token == nullptr ? std::nullopt : std::optional(from_wire(token));
                });
}

Future<Timestamp> NameNode::renew_token(const Token& token) {
  return decode(call_with_token(channel_, {.name = "renewDelegationToken"}, token),
                wire_RenewTokenReply_parse_ex, [](const wire_RenewTokenReply* reply) {
                  return Timestamp(Duration(wire_RenewTokenReply_expires(reply)));
                });
}

Future<void> NameNode::cancel_token(const Token& token) {
  return decode_nothing(call_with_token(
      channel_, {.name = "cancelDelegationToken", .effect = Effect::repeatable_change}, token));
}

}  // namespace howdah::hadoop
