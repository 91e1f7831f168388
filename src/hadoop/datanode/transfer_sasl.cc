// DIGEST-MD5 in TransferSasl messages, each behind a varint length:
//
//   client                          DataNode
//   u32 0xdeadbeef, empty token ->
//                               <-  challenge
//   response, ciphers it has    ->
//                               <-  proof, and perhaps one cipher with its keys wrapped
#include "hadoop/datanode/transfer_sasl.h"

#include "base/text.h"
#include "hadoop/auth/crypto.h"
#include "hadoop/auth/digest_md5.h"
#include "hadoop/datanode/packet.h"
#include "hadoop/datanode/transfer.h"
#include "hadoop/wire/arena.h"
#include "hadoop/wire/framing.h"
#include "security.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::string_view magic = "\xde\xad\xbe\xef";
constexpr std::int32_t status_success = 0;
constexpr std::int32_t status_unknown_key = 1;
constexpr std::int32_t suite_aes = 2;

class AesSeal final : public net::Seal {
 public:
  AesSeal(Cipher sending, Cipher receiving)
      : sending_(std::move(sending)), receiving_(std::move(receiving)) {}

  void seal(std::string_view plain, std::string& wire) override {
    const std::size_t start = wire.size();
    wire.resize_and_overwrite(start + plain.size(), [](char*, std::size_t size) { return size; });
    sending_.apply(plain, wire.data() + start);
  }

  Opened open(std::span<char> wire) override {
    receiving_.apply({wire.data(), wire.size()}, wire.data());
    return {.consumed = wire.size(), .produced = wire.size()};
  }

 private:
  Cipher sending_;
  Cipher receiving_;
};

/// The reply refers to the stream's buffer.
const wire_TransferSasl* exchange(net::Stream& stream, std::string_view lead,
                                  std::string_view token, bool offer_aes, const Arena& arena) {
  auto* message = wire_TransferSasl_new(arena);
  wire_TransferSasl_set_status(message, status_success);
  wire_TransferSasl_set_token(message, to_wire(token));
  if (offer_aes) {
    wire_TransferSasl_Cipher_set_suite(wire_TransferSasl_add_ciphers(message, arena), suite_aes);
  }
  std::string bytes(lead);
  append_delimited(bytes, arena.serialize(wire_TransferSasl_serialize, message));
  stream.send(bytes);

  const auto* reply = arena.parse(wire_TransferSasl_parse_ex, receive_message(stream));
  const std::int32_t status = wire_TransferSasl_status(reply);
  if (status == status_success) return reply;
  const bool stale = status == status_unknown_key || wire_TransferSasl_bad_block_token(reply);
  fail(stale ? ErrorCode::permission_denied : ErrorCode::authentication,
       "{} refused the handshake: {}", stream.peer(), view(wire_TransferSasl_explanation(reply)));
}

std::unique_ptr<net::Seal> aes_seal(SaslMechanism& mechanism,
                                    const wire_TransferSasl_Cipher* cipher) {
  if (wire_TransferSasl_Cipher_suite(cipher) != suite_aes) {
    fail(ErrorCode::protocol, "the DataNode chose a cipher that was not offered");
  }
  // In this order, since wrapped tokens are numbered.
  const std::string own = mechanism.unwrap(view(wire_TransferSasl_Cipher_client_key(cipher)));
  const std::string theirs = mechanism.unwrap(view(wire_TransferSasl_Cipher_server_key(cipher)));
  return std::make_unique<AesSeal>(
      Cipher::aes_ctr(own, view(wire_TransferSasl_Cipher_client_iv(cipher))),
      Cipher::aes_ctr(theirs, view(wire_TransferSasl_Cipher_server_iv(cipher))));
}

TransferAgreement shake_hands(net::Stream& stream, DigestLogin login, bool offer_aes) {
  login.uri = "hdfs/0";
  auto mechanism = make_digest_md5(std::move(login));
  const Arena arena;
  const std::string response =
      mechanism->respond(view(wire_TransferSasl_token(exchange(stream, magic, "", false, arena))));
  offer_aes = offer_aes && mechanism->protection() == Protection::privacy;
  const auto* reply = exchange(stream, "", response, offer_aes, arena);
  mechanism->respond(view(wire_TransferSasl_token(reply)));

  const auto ciphers = items(wire_TransferSasl_ciphers, reply);
  const TransferAgreement agreement{.protection = mechanism->protection(),
                                    .aes = offer_aes && !ciphers.empty()};
  if (agreement.aes) {
    stream.set_seal(aes_seal(*mechanism, ciphers.front()));
  } else if (agreement.protection != Protection::authentication) {
    stream.set_seal(std::make_unique<SaslSeal>(std::move(mechanism), 2 * max_packet_size));
  }
  return agreement;
}

}  // namespace

TransferAgreement authenticate_transfer(net::Stream& stream, const Token& block_token,
                                        const std::vector<Protection>& accepted, bool offer_aes) {
  return shake_hands(stream,
                     {.user = encode_base64(block_token.identifier),
                      .password = encode_base64(block_token.password),
                      .accepted = accepted},
                     offer_aes);
}

TransferAgreement authenticate_transfer(net::Stream& stream, const TransferKey& key,
                                        bool offer_aes) {
  return shake_hands(stream,
                     {.user = fmt::format("{} {} {}", key.id, key.pool, encode_base64(key.nonce)),
                      .password = encode_base64(key.secret),
                      .accepted = {Protection::privacy}},
                     offer_aes);
}

}  // namespace howdah::hadoop
