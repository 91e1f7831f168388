//   client                       server
//   NEGOTIATE              ->
//                          <-    NEGOTIATE with its offers, or SUCCESS if it has no security
//   INITIATE offer, token  ->
//                          <-    CHALLENGE, any number of times, each answered with a RESPONSE
//                          <-    SUCCESS, perhaps with a last token
#include "hadoop/rpc/handshake.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "hadoop/auth/digest_md5.h"
#include "hadoop/auth/gssapi.h"
#include "hadoop/rpc/frames.h"
#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/arena.h"
#include "security.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::int32_t sasl_call_id = -33;
constexpr unsigned max_rounds = 10;

enum class Step : std::int32_t { success, negotiate, initiate, challenge, response, wrap };

struct Offer {
  std::string method;
  std::string mechanism;
  std::optional<std::string> service;
  std::optional<std::string> host;
  std::string challenge;
};

struct SaslMessage {
  Step step = Step::negotiate;
  std::optional<std::string> token;
  std::vector<Offer> offers;
};

std::string encode(const SaslMessage& message) {
  const Arena arena;
  auto* sasl = wire_Sasl_new(arena);
  wire_Sasl_set_step(sasl, std::to_underlying(message.step));
  if (message.token) wire_Sasl_set_token(sasl, to_wire(*message.token));
  // The server wants its offer back exactly, less the challenge.
  for (const Offer& offer : message.offers) {
    auto* out = wire_Sasl_add_offers(sasl, arena);
    wire_Sasl_Offer_set_method(out, to_wire(offer.method));
    wire_Sasl_Offer_set_mechanism(out, to_wire(offer.mechanism));
    if (offer.service) wire_Sasl_Offer_set_service(out, to_wire(*offer.service));
    if (offer.host) wire_Sasl_Offer_set_host(out, to_wire(*offer.host));
  }
  return std::string(arena.serialize(wire_Sasl_serialize, sasl));
}

SaslMessage decode(std::string_view frame) {
  RpcReply reply = parse_reply(frame);
  const std::string body = unwrap(std::move(reply.body));
  if (reply.call_id != sasl_call_id) fail(ErrorCode::protocol, "the server left SASL too early");
  const Arena arena;
  const auto* sasl = arena.parse(wire_Sasl_parse_ex, body);
  SaslMessage message{.step = Step{wire_Sasl_step(sasl)}};
  if (wire_Sasl_has_token(sasl)) message.token = copy(wire_Sasl_token(sasl));
  for (const auto* in : items(wire_Sasl_offers, sasl)) {
    Offer offer{.method = copy(wire_Sasl_Offer_method(in)),
                .mechanism = copy(wire_Sasl_Offer_mechanism(in)),
                .challenge = copy(wire_Sasl_Offer_challenge(in))};
    if (wire_Sasl_Offer_has_service(in)) offer.service = copy(wire_Sasl_Offer_service(in));
    if (wire_Sasl_Offer_has_host(in)) offer.host = copy(wire_Sasl_Offer_host(in));
    message.offers.push_back(std::move(offer));
  }
  return message;
}

class RpcSeal final : public SaslSeal {
 public:
  using SaslSeal::SaslSeal;

 private:
  [[nodiscard]] std::string to_frame(std::string token) const override {
    std::string frame;
    append_call(frame, {.call_id = sasl_call_id},
                {encode({.step = Step::wrap, .token = std::move(token)})});
    return frame;
  }

  [[nodiscard]] std::string from_frame(std::string_view frame) const override {
    SaslMessage message = decode(frame);
    if (message.step != Step::wrap || !message.token) {
      fail(ErrorCode::protocol, "the server sent a message without its protection");
    }
    return *std::move(message.token);
  }
};

class Handshake {
 public:
  Handshake(net::Stream& stream, const Identity& identity, const RpcSecurity& security,
            std::size_t max_reply_size)
      : stream_(stream), identity_(identity), security_(security), limit_(max_reply_size) {}

  Agreement run(const std::string& host) {
    send({.step = Step::negotiate});
    const SaslMessage first = receive();
    if (first.step == Step::success) return fall_back();
    const Offer& offer = choose(first.offers);
    if (offer.method == "SIMPLE") {
      send({.step = Step::initiate, .offers = {offer}});
      return fall_back();
    }
    auto mechanism = offer.method == "TOKEN" ? with_token(offer) : with_kerberos(offer, host);
    send({.step = Step::initiate, .token = mechanism->respond(offer.challenge), .offers = {offer}});
    converse(*mechanism);
    agreement_.protection = mechanism->protection();
    if (agreement_.protection != Protection::authentication) {
      stream_.set_seal(std::make_unique<RpcSeal>(std::move(mechanism), limit_ + 4096));
    }
    return agreement_;
  }

 private:
  [[nodiscard]] const Offer& choose(const std::vector<Offer>& offers) const {
    for (const Offer& offer : offers) {
      if ((offer.method == "TOKEN" && security_.token) || offer.method == "SIMPLE" ||
          (offer.method == "KERBEROS" && identity_.kerberos)) {
        return offer;
      }
    }
    fail(ErrorCode::authentication, "{} takes none of this client's credentials", stream_.peer());
  }

  [[nodiscard]] Agreement fall_back() const {
    if (!identity_.kerberos || security_.may_fall_back) return {};
    fail(ErrorCode::authentication,
         "{} does not use Kerberos, so it cannot prove who it is; if that is expected, set "
         "ipc.client.fallback-to-simple-auth-allowed",
         stream_.peer());
  }

  std::unique_ptr<SaslMechanism> with_token(const Offer& offer) {
    if (offer.mechanism != "DIGEST-MD5") {
      fail(ErrorCode::unsupported,
           "the server proves tokens with {}, and howdah has only DIGEST-MD5", offer.mechanism);
    }
    agreement_.method = Agreement::Method::token;
    return make_digest_md5({.user = encode_base64(security_.token->identifier),
                            .password = encode_base64(security_.token->password),
                            .uri = offer.service.value_or("") + "/" + offer.host.value_or(""),
                            .accepted = security_.accepted});
  }

  std::unique_ptr<SaslMechanism> with_kerberos(const Offer& offer, const std::string& host) {
    agreement_ = {.method = Agreement::Method::kerberos,
                  .client = identity_.kerberos->tickets()->principal,
                  .server = security_.server.check(offer.service.value_or(""),
                                                   offer.host.value_or(""), host)};
    return make_gssapi(*identity_.kerberos, agreement_.server, security_.accepted);
  }

  void converse(SaslMechanism& mechanism) {
    for (unsigned round = 0; round < max_rounds; ++round) {
      const SaslMessage message = receive();
      if (message.step == Step::success) {
        // The last token is what proves the server.
        if (message.token && !mechanism.is_complete()) mechanism.respond(*message.token);
        if (mechanism.is_complete()) return;
      }
      if (message.step != Step::challenge || !message.token) break;
      send({.step = Step::response, .token = mechanism.respond(*message.token)});
    }
    fail(ErrorCode::authentication, "{} did not prove who it is", stream_.peer());
  }

  void send(const SaslMessage& message) {
    std::string frame;
    append_frame(frame, {.call_id = sasl_call_id}, {encode(message)});
    stream_.send(frame);
  }

  SaslMessage receive() {
    stream_.peek(frame_length_size);
    try {
      return decode(stream_.take(next_frame_size(stream_, limit_)).substr(frame_length_size));
    } catch (const Error& error) {
      if (error.remote_type().empty() || remedy_for(error) != Remedy::none) throw;
      throw Error(ErrorCode::authentication, refusal(error), error.remote_type(), error.trace());
    }
  }

  [[nodiscard]] std::string refusal(const Error& error) const {
    if (agreement_.method == Agreement::Method::token) {
      const std::vector<std::string>& sources = identity_.credentials->sources;
      if (sources.empty())
        return fmt::format("{} refused the token ({})", stream_.peer(), error.message());
      return fmt::format(
          "{} refused the token from {} ({}); get a new one, or stop passing it "
          "(HADOOP_TOKEN_FILE_LOCATION), since a token hides a Kerberos ticket",
          stream_.peer(), fmt::join(sources, ", "), error.message());
    }
    return fmt::format(
        "{} refused the ticket of {} ({}); its log has the cause, usually clocks that differ or a "
        "keytab of its own that is out of date",
        stream_.peer(), agreement_.client, error.message());
  }

  net::Stream& stream_;
  const Identity& identity_;
  const RpcSecurity& security_;
  std::size_t limit_;
  Agreement agreement_;
};

}  // namespace

Agreement authenticate(net::Stream& stream, const std::string& host, const Identity& identity,
                       const RpcSecurity& security, std::size_t max_reply_size) {
  return Handshake(stream, identity, security, max_reply_size).run(host);
}

}  // namespace howdah::hadoop
