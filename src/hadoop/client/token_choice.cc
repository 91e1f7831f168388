#include "hadoop/client/token_choice.h"

#include "base/error.h"
#include "base/text.h"
#include "hadoop/auth/principal.h"

namespace howdah::hadoop {

std::vector<std::string> token_services(const Configuration& configuration,
                                        std::string_view authority,
                                        const std::vector<NameNodeAddress>& namenodes) {
  const std::string name(authority.substr(0, authority.find(':')));
  if (!configuration.get_list("dfs.ha.namenodes." + name).empty()) return {"ha-hdfs:" + name};
  return token_services(configuration, namenodes.front().rpc);
}

std::vector<std::string> token_services(const Configuration& configuration,
                                        const net::Endpoint& server) {
  std::vector<std::string> services{to_lower(server.text())};
  const auto addresses =
      attempt([&] { return net::resolve(server, Clock::now() + std::chrono::seconds(20)); });
  if (!addresses) return services;
  const bool by_address = configuration.get_bool("hadoop.security.token.service.use_ip", true);
  services.insert(by_address ? services.begin() : services.end(),
                  net::Endpoint{.host = addresses->front().host(), .port = server.port}.text());
  return services;
}

std::optional<Token> choose_token(const Configuration& configuration, std::string_view authority,
                                  const std::vector<NameNodeAddress>& namenodes,
                                  const Identity& identity) {
  if (identity.credentials->tokens.empty()) return std::nullopt;
  for (const std::string& service : token_services(configuration, authority, namenodes)) {
    const Token* token = identity.credentials->find(hdfs_token_kind, service);
    if (token != nullptr &&
        (identity.proxy_user.empty() || owner_of(configuration, *token) == identity.proxy_user)) {
      return *token;
    }
  }
  return std::nullopt;
}

std::string owner_of(const Configuration& configuration, const Token& token) {
  const auto identity = attempt([&] { return identity_of(token); });
  if (!identity) throw identity.error().about("the token for " + token.service);
  // A container may have no krb5.conf, and the NameNode has accepted this name already.
  const std::string& owner = identity->owner;
  return attempt([&] { return short_name(configuration, owner, default_realm()); })
      .value_or(owner.substr(0, owner.find_first_of("/@")));
}

}  // namespace howdah::hadoop
