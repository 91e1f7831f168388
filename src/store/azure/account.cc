#include "store/azure/account.h"

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/text.h"

namespace howdah::azure {
namespace {

using Kind = Login::Kind;

constexpr auto npos = std::string::npos;
constexpr const char* public_authority = "https://login.microsoftonline.com/";

std::string variable(const char* name) {
  return std::string(trim(environment_variable(name).value_or("")));
}

/// `host` as the name of the "blob" or "dfs" service. Another kind of name serves for both.
std::string host_for(std::string host, std::string_view service) {
  if (!host.contains('.') && !host.contains(':')) {
    return fmt::format("{}.{}.core.windows.net", host, service);
  }
  for (const std::string_view label : {".blob.", ".dfs."}) {
    if (const std::size_t at = host.find(label); at != npos) {
      return host.replace(at + 1, label.size() - 2, service);
    }
  }
  return host;
}

Login sas_login(std::string_view sas) {
  return {.kind = Kind::sas, .secret = std::string(sas.substr(sas.starts_with('?') ? 1 : 0))};
}

std::optional<Login> key_or_sas(const std::string& key, const std::string& sas) {
  if (!key.empty()) return Login{.kind = Kind::shared_key, .secret = key};
  return sas.empty() ? std::nullopt : std::optional(sas_login(sas));
}

/// The identity that Microsoft's libraries would find in the environment.
std::optional<Login> identity_from_environment() {
  Login login{.secret = variable("AZURE_CLIENT_SECRET"),
              .tenant = variable("AZURE_TENANT_ID"),
              .client_id = variable("AZURE_CLIENT_ID"),
              .token_server = variable("AZURE_AUTHORITY_HOST"),
              .token_file = variable("AZURE_FEDERATED_TOKEN_FILE")};
  if (!login.secret.empty() || !login.token_file.empty()) {
    if (login.tenant.empty() || login.client_id.empty()) {
      fail(ErrorCode::configuration,
           "an Azure service principal needs both AZURE_TENANT_ID and AZURE_CLIENT_ID");
    }
    login.kind = login.secret.empty() ? Kind::workload_identity : Kind::service_principal;
    if (login.token_server.empty()) login.token_server = public_authority;
    return login;
  }
  if (variable("IDENTITY_ENDPOINT").empty() || variable("IDENTITY_HEADER").empty()) {
    return std::nullopt;
  }
  return Login{.kind = Kind::managed_identity, .client_id = login.client_id};
}

}  // namespace

Account::Account(const StoreRequest& request) : request_(&request) {
  const std::size_t at = request.authority.find('@');
  const std::string host = request.authority.substr(at + 1);
  container_ = request.authority.substr(0, at);
  name_ = host.substr(0, host.find_first_of(".:"));
  hosts_ = {host, host_for(host, "dfs"), host_for(host, "blob"), name_};
  if (request.use_environment) connection_string_ = connection_string_from_environment();
  if (connection_string_ && to_lower(connection_string_->account) != name_) {
    connection_string_.reset();
  }
}

std::string Account::given_endpoint() const {
  const std::string key = "howdah.azure.endpoint";
  const std::string url = setting(key);
  if (!url.empty() && own_setting(key).empty() && !request_->sole_servers.claim(key, name_)) {
    fail(ErrorCode::configuration, "{0} cannot serve two Azure accounts; write {0}.ACCOUNT", key);
  }
  return url.empty() && connection_string_ ? connection_string_->blob_endpoint : url;
}

bool Account::is_trusted() const {
  constexpr std::array domains{".core.windows.net", ".core.chinacloudapi.cn",
                               ".core.usgovcloudapi.net", ".storage.azure.net",
                               ".fabric.microsoft.com"};
  const std::string host = host_for(hosts_.front(), "blob");
  if (!given_endpoint().empty() ||
      std::ranges::any_of(domains, [&](const char* domain) { return host.ends_with(domain); })) {
    return true;
  }
  const hadoop::Configuration& configuration = *request_->configuration;
  std::vector<std::string> naming = configuration.keys_under("fs.azure.");
  const std::string usual = default_authority(configuration);
  naming.push_back("." + usual.substr(usual.find('@') + 1));
  naming.push_back("." + to_lower(configuration.get("howdah.azure.account").value_or("")));
  return std::ranges::any_of(naming, [&](const std::string& text) {
    return text.ends_with("." + host) || text.ends_with("." + host_for(host, "dfs"));
  });
}

std::string Account::endpoint(std::string_view service) const {
  std::string url = given_endpoint();
  if (url.empty()) return "https://" + host_for(hosts_.front(), service);
  if ((!url.starts_with("https://") && !url.starts_with("http://")) ||
      url.find_first_of("?#@") != npos) {
    fail(ErrorCode::configuration,
         "the endpoint of the Azure account {} must be like https://HOST[:PORT][/PATH]", name_);
  }
  url.erase(url.find_last_not_of('/') + 1);
  return host_for(url, service);
}

std::string Account::own_setting(const std::string& key) const {
  for (const std::string& host : hosts_) {
    std::string value = request_->configuration->get(fmt::format("{}.{}", key, host)).value_or("");
    if (!value.empty()) return value;
  }
  return {};
}

std::string Account::setting(const std::string& key) const {
  const std::string own = own_setting(key);
  return own.empty() ? request_->configuration->get(key).value_or("") : own;
}

std::string Account::required(const std::string& key) const {
  std::string value = setting(key);
  if (value.empty()) fail(ErrorCode::configuration, "the Azure account {} needs {}", name_, key);
  return value;
}

std::string Account::sas() const {
  std::string found = own_setting("fs.azure.sas." + container_);
  if (found.empty()) found = own_setting("fs.azure.sas.fixed.token." + container_);
  return found.empty() ? setting("fs.azure.sas.fixed.token") : found;
}

Login Account::login() const {
  std::optional<Login> found = configured_login();
  if (!found && request_->use_environment) found = environment_login();
  if (!found) {
    fail(ErrorCode::configuration,
         "no credentials for the Azure account {}; set fs.azure.account.key.{}, "
         "fs.azure.sas.fixed.token or fs.azure.account.auth.type{}",
         name_, hosts_.front(),
         request_->use_environment ? ", or AZURE_STORAGE_CONNECTION_STRING" : "");
  }
  if (found->kind == Kind::shared_key && !decode_base64(found->secret)) {
    fail(ErrorCode::configuration, "the key of the Azure account {} is not base64", name_);
  }
  if (!is_trusted()) {
    fail(ErrorCode::configuration,
         "{0} is not at Azure, and no setting names it; if the login is meant for it, set "
         "howdah.azure.account={0}",
         hosts_.front());
  }
  if (found->kind == Kind::sas && !request_->sole_servers.claim(found->secret, name_)) {
    fail(ErrorCode::configuration,
         "one SAS cannot serve two Azure accounts; name its own in "
         "fs.azure.sas.fixed.token.ACCOUNT or AZURE_STORAGE_ACCOUNT");
  }
  return *std::move(found);
}

std::optional<Login> Account::configured_login() const {
  const std::string type = to_lower(setting("fs.azure.account.auth.type"));
  if (type == "oauth") return oauth_login();
  if (type == "sas") return sas_login(sas().empty() ? required("fs.azure.sas.fixed.token") : sas());
  if (!type.empty() && type != "sharedkey") {
    fail(ErrorCode::unsupported,
         "fs.azure.account.auth.type is {}; SharedKey, SAS and OAuth are supported", type);
  }
  const std::string provider = setting("fs.azure.account.keyprovider");
  if (!provider.empty() && !provider.ends_with("SimpleKeyProvider")) {
    fail(ErrorCode::unsupported,
         "fs.azure.account.keyprovider is {}, which needs Java; unset it and give the plain key",
         provider);
  }
  return key_or_sas(setting("fs.azure.account.key"), type.empty() ? sas() : "");
}

Login Account::oauth_login() const {
  const std::string keys = "fs.azure.account.oauth2.";
  const std::string provider = required("fs.azure.account.oauth.provider.type");
  if (provider.ends_with("MsiTokenProvider")) {
    return {.kind = Kind::managed_identity,
            .client_id = setting(keys + "client.id"),
            .token_server = setting(keys + "msi.endpoint")};
  }
  if (provider.ends_with("WorkloadIdentityTokenProvider")) {
    const std::string authority = setting(keys + "msi.authority");
    const std::string file = setting(keys + "token.file");
    return {
        .kind = Kind::workload_identity,
        .tenant = required(keys + "msi.tenant"),
        .client_id = required(keys + "client.id"),
        .token_server = authority.empty() ? public_authority : authority,
        .token_file = file.empty() ? "/var/run/secrets/azure/tokens/azure-identity-token" : file};
  }
  if (!provider.ends_with("ClientCredsTokenProvider")) {
    fail(ErrorCode::unsupported,
         "fs.azure.account.oauth.provider.type is {}; ClientCredsTokenProvider, MsiTokenProvider "
         "and WorkloadIdentityTokenProvider are supported",
         provider);
  }
  const std::string url = required(keys + "client.endpoint");
  const auto parts = split(url, '/');
  if (parts.size() < 5 || parts[4] != "oauth2") {
    fail(ErrorCode::configuration, "{}client.endpoint must be like {}TENANT/oauth2/token", keys,
         public_authority);
  }
  return {.kind = Kind::service_principal,
          .secret = required(keys + "client.secret"),
          .tenant = std::string(parts[3]),
          .client_id = required(keys + "client.id"),
          .token_server = fmt::format("{}//{}/", parts[0], parts[2])};
}

std::optional<Login> Account::environment_login() const {
  std::optional<Login> found;
  if (connection_string_) found = key_or_sas(connection_string_->key, connection_string_->sas);
  if (const std::string named = to_lower(account_from_environment());
      !found && (named.empty() || named == name_)) {
    const std::string key = variable("AZURE_STORAGE_KEY");
    found = key_or_sas(key.empty() ? variable("AZURE_STORAGE_ACCOUNT_KEY") : key,
                       variable("AZURE_STORAGE_SAS_TOKEN"));
  }
  return found ? found : identity_from_environment();
}

}  // namespace howdah::azure
