#include "store/hdfs/hdfs_tokens.h"

#include <algorithm>

#include "hadoop/client/session.h"
#include "hadoop/client/token_choice.h"
#include "hadoop/kms/kms_client.h"
#include "hadoop/preferring_ticket.h"

namespace howdah {
namespace {

auto issuers_settings(HdfsStoreOptions options) {
  options.identity = hadoop::preferring_ticket(std::move(options.identity));
  return settings_of(options);
}

class HdfsTokenIssuer final : public TokenIssuer {
 public:
  explicit HdfsTokenIssuer(const HdfsStoreOptions& options)
      : options_(options),
        cluster_(issuers_settings(options)),
        services_(hadoop::token_services(*options.configuration, options.authority,
                                         cluster_.settings().namenodes)) {}

  hadoop::Credentials issue(const std::string& given_renewer) override {
    require_kerberos();
    const std::string& renewer =
        given_renewer.empty() ? connection().identity.effective_user() : given_renewer;
    auto token = namenode().get_token(renewer).get();
    if (!token) return {};
    token->service = services_.front();
    hadoop::Credentials issued;
    issued.tokens[services_.front()] = *std::move(token);
    if (const std::string& uri = zones().provider_uri(); !uri.empty()) {
      issued.secrets[hadoop::key_provider_secret(options_.authority)] = uri;
    }
    if (has_kms()) issued.tokens[kms_alias()] = zones().kms().get_token(renewer);
    return issued;
  }

  [[nodiscard]] bool recognises(const hadoop::Token& token) override {
    if (token.kind == hadoop::kms_token_kind) {
      return has_kms() && hadoop::KeyProvider::parse(zones().provider_uri()).recognises(token);
    }
    return token.kind == hadoop::hdfs_token_kind && std::ranges::contains(services_, token.service);
  }

  Timestamp renew(const hadoop::Token& token) override {
    require_kerberos();
    if (token.kind == hadoop::kms_token_kind) return kms_of(token).renew_token(token);
    return namenode().renew_token(token).get();
  }

  void cancel(const hadoop::Token& token) override {
    if (token.kind == hadoop::kms_token_kind) return kms_of(token).cancel_token(token);
    namenode().cancel_token(token).get();
  }

 private:
  hadoop::Zones& zones() { return cluster_.session().zones; }
  bool has_kms() { return zones().provider_uri().starts_with(hadoop::kms_scheme); }

  /// Where Java looks for the token before it fetches one of its own.
  std::string kms_alias() {
    const hadoop::KeyProvider& provider = zones().kms().provider();
    if (cluster_.settings().kms.configured_uri.empty()) return provider.uri;
    return provider.token_alias(
        options_.configuration->get_bool("hadoop.security.token.service.use_ip", true));
  }

  /// The KMS that the token names, or else the cluster's.
  hadoop::KmsClient kms_of(const hadoop::Token& token) {
    const bool names_one = token.service.starts_with(hadoop::kms_scheme);
    return {names_one ? hadoop::KeyProvider::parse(token.service) : zones().kms().provider(),
            cluster_.settings().kms};
  }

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

  HdfsStoreOptions options_;
  hadoop::Cluster cluster_;
  std::vector<std::string> services_;
};

}  // namespace

std::unique_ptr<TokenIssuer> make_hdfs_token_issuer(const HdfsStoreOptions& options) {
  return std::make_unique<HdfsTokenIssuer>(options);
}

}  // namespace howdah
