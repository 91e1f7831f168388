#include "hadoop/kms/kms_client.h"

#include <charconv>

#include "base/backoff.h"
#include "base/text.h"
#include "hadoop/auth/token_refusals.h"
#include "net/url.h"

namespace howdah::hadoop {
namespace {

/// When acting for another user, only that user's token counts.
std::optional<Token> token_for(const KeyProvider& provider, const Identity& identity) {
  for (const auto& [alias, token] : identity.credentials->tokens) {
    if (!provider.recognises(token)) continue;
    if (identity.proxy_user.empty()) return token;
    const std::string owner = identity_of(token).owner;
    if (owner.substr(0, owner.find_first_of("/@")) == identity.proxy_user) return token;
  }
  return std::nullopt;
}

[[noreturn]] void fail_lacking(std::string_view what) {
  fail(ErrorCode::protocol, "the KMS's reply holds no {}; check the key provider's port and path",
       what);
}

net::HttpRequest token_request(std::string_view action, const Token& token) {
  return {.method = "PUT",
          .url = fmt::format("?op={}DELEGATIONTOKEN&token={}", action, encode_token(token))};
}

}  // namespace

KmsClient::KmsClient(KeyProvider provider, KmsSettings settings)
    : provider_(std::move(provider)),
      settings_(std::move(settings)),
      token_(token_for(provider_, settings_.identity)),
      http_(net::make_http_client({.timeout = settings_.timeout, .ca_file = settings_.ca_file})),
      current_(static_cast<std::size_t>(random_fraction() *
                                        static_cast<double>(provider_.servers.size()))) {
  for (const net::Endpoint& address : provider_.servers) {
    servers_.emplace_back(provider_, address, settings_, *http_);
  }
}

std::string KmsClient::decrypt_key(const Encryption& encryption) {
  net::HttpRequest request{.method = "POST",
                           .url = fmt::format("keyversion/{}/_eek?eek_op=decrypt",
                                              net::percent_encode(encryption.key_version))};
  JsonWriter(request.body)
      .begin_object()
      .field("name", std::string_view(encryption.key_name))
      .field("iv", std::string_view(encode_base64(encryption.iv)))
      .field("material", std::string_view(encode_base64(encryption.wrapped_key)))
      .end_object();
  const Message reply = call(request, token_);
  std::string key =
      net::decode_base64_url(std::string(reply.header("material").value_or(""))).value_or("");
  if (key.empty()) fail_lacking("key");
  return key;
}

void KmsClient::probe(std::size_t server) {
  // Java's client logs in with the same method. The KMS answers it after its filter alone.
  servers_.at(server).call({.method = "OPTIONS", .url = "keys/names?"}, token_);
}

Token KmsClient::get_token(const std::string& renewer) {
  const Message reply =
      call({.url = "?op=GETDELEGATIONTOKEN&renewer=" + net::percent_encode(renewer)}, std::nullopt);
  auto token = decode_token(std::string(reply.header("Token.urlString").value_or("")));
  if (!token) fail_lacking("token");
  token->service = provider_.uri;
  return *std::move(token);
}

Timestamp KmsClient::renew_token(const Token& token) {
  const Message reply = call(token_request("RENEW", token), std::nullopt);
  const std::string_view text = reply.header("long").value_or("");
  std::int64_t expires = 0;
  if (std::from_chars(text.begin(), text.end(), expires).ec != std::errc()) fail_lacking("time");
  return Timestamp(Duration(expires));
}

void KmsClient::cancel_token(const Token& token) {
  net::HttpRequest request = token_request("CANCEL", token);
  request.once = true;  // A second one would be refused, as if the token were still good.
  call(request, std::nullopt);
}

Message KmsClient::call(const net::HttpRequest& request, const std::optional<Token>& token) {
  const std::size_t count = servers_.size();
  const std::size_t attempts = std::max(count, settings_.failovers.value_or(count) + 1UL);
  const std::size_t first = current_;
  Duration pause = settings_.first_pause;
  TokenRefusals refusals(count, token.has_value());
  for (std::size_t tried = 1;; ++tried) {
    const std::size_t index = (first + tried - 1) % count;
    Result<Message> reply = attempt([&] { return servers_[index].call(request, token); });
    if (reply) {
      current_ = index;
      return *std::move(reply);
    }
    const Error& error = reply.error();
    const bool is_refusal = refusals.count(error);
    const bool is_down = error.lost_connection() || error.code() == ErrorCode::unavailable;
    if (!is_refusal && !is_down) throw Error(error);
    if (refusals.is_final() || tried == attempts) throw refusals.latest_or(error);
    if (tried % count != 0) continue;
    sleep_for(with_jitter(pause));
    pause = std::min(2 * pause, settings_.longest_pause);
  }
}

}  // namespace howdah::hadoop
