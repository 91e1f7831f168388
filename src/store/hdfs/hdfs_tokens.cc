#include "store/hdfs/hdfs_tokens.h"

#include <algorithm>

#include "hadoop/client/session.h"
#include "hadoop/client/token_choice.h"

namespace howdah {
namespace {

/// A NameNode issues and renews tokens only for a Kerberos login, so here a ticket wins over them.
HdfsStoreOptions preferring_ticket(HdfsStoreOptions options) {
  hadoop::Identity& identity = options.identity;
  if (identity.kerberos && attempt([&] { return identity.kerberos->principal(); })) {
    identity.credentials = std::make_shared<hadoop::Credentials>();
  }
  return options;
}

class HdfsTokenIssuer final : public TokenIssuer {
 public:
  explicit HdfsTokenIssuer(const HdfsStoreOptions& options)
      : cluster_(settings_of(preferring_ticket(options))),
        services_(hadoop::token_services(*options.configuration, options.authority,
                                         cluster_.settings().namenodes)) {}

  std::vector<hadoop::Token> issue(const std::string& renewer) override {
    require_kerberos();
    const std::string& owner = connection().identity.effective_user();
    auto token = namenode().get_token(renewer.empty() ? owner : renewer).get();
    if (!token) return {};
    token->service = services_.front();
    return {*std::move(token)};
  }

  [[nodiscard]] bool recognises(const hadoop::Token& token) const override {
    return token.kind == hadoop::hdfs_token_kind && std::ranges::contains(services_, token.service);
  }

  Timestamp renew(const hadoop::Token& token) override {
    require_kerberos();
    return namenode().renew_token(token).get();
  }

  void cancel(const hadoop::Token& token) override { namenode().cancel_token(token).get(); }

 private:
  hadoop::NameNode& namenode() { return cluster_.session().namenode; }

  [[nodiscard]] const hadoop::RpcConnectionOptions& connection() const {
    return cluster_.settings().rpc.connection;
  }

  void require_kerberos() const {
    if (!connection().security.token) return;
    fail(ErrorCode::authentication,
         "a token cannot get or renew tokens, and there is no Kerberos ticket: run kinit, or give "
         "--principal with --keytab");
  }

  hadoop::Cluster cluster_;
  std::vector<std::string> services_;
};

}  // namespace

std::unique_ptr<TokenIssuer> make_hdfs_token_issuer(const HdfsStoreOptions& options) {
  return std::make_unique<HdfsTokenIssuer>(options);
}

}  // namespace howdah
