#include "store/webhdfs/tokens.h"

#include <algorithm>

#include "hadoop/preferring_ticket.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {
namespace {

Settings issuers_settings(StoreRequest request) {
  const hadoop::Identity identity = hadoop::preferring_ticket(request.identity());
  request.identity = [&]() -> const hadoop::Identity& { return identity; };
  return read_settings(request);
}

class WebTokenIssuer final : public TokenIssuer {
 public:
  explicit WebTokenIssuer(const StoreRequest& request)
      : site_(issuers_settings(request)), services_(token_services(request, site_.settings)) {}

  hadoop::Credentials issue(const std::string& renewer) override {
    require_login();
    const Json given = site_.service().call(Call{.op = "GETDELEGATIONTOKEN", .path = "/"}.with(
        "renewer", renewer.empty() ? site_.settings.identity.effective_user() : renewer));
    if (!given["Token"]) return {};
    auto token = hadoop::decode_token(given["Token"]["urlString"].text());
    if (!token) fail(ErrorCode::protocol, "the server's token cannot be read");
    token->kind = site_.settings.token_kind;
    token->service = services_.front();
    hadoop::Credentials issued;
    issued.tokens[services_.front()] = *std::move(token);
    return issued;
  }

  [[nodiscard]] bool recognises(const hadoop::Token& token) override {
    return token.kind == site_.settings.token_kind &&
           std::ranges::contains(services_, token.service);
  }

  Timestamp renew(const hadoop::Token& token) override {
    require_login();
    return Timestamp(Duration(call("RENEWDELEGATIONTOKEN", token)["long"].number()));
  }

  void cancel(const hadoop::Token& token) override { call("CANCELDELEGATIONTOKEN", token); }

 private:
  Json call(std::string_view op, const hadoop::Token& token) {
    return site_.service().call(
        Call{.method = "PUT", .op = op, .path = "/"}.with("token", hadoop::encode_token(token)));
  }

  void require_login() const {
    if (site_.settings.token.empty()) return;
    fail(ErrorCode::authentication,
         "a token cannot get or renew tokens: run kinit, or give --principal with --keytab");
  }

  Site site_;
  std::vector<std::string> services_;
};

}  // namespace

std::unique_ptr<TokenIssuer> make_token_issuer(const StoreRequest& request) {
  return std::make_unique<WebTokenIssuer>(request);
}

}  // namespace howdah::webhdfs
