#include "store/webhdfs/settings.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "hadoop/client/token_choice.h"
#include "store/webhdfs/secrets.h"
#include "store/webhdfs/tokens.h"

namespace howdah::webhdfs {
namespace {

using namespace std::chrono_literals;
using hadoop::Configuration;

/// Empty if the key is not set.
std::string text_of(const Configuration& configuration, std::string_view key) {
  std::string value = configuration.get(key).value_or("");
  if (value.starts_with("${") && value.ends_with('}')) {
    fail(ErrorCode::configuration, "{} refers to a variable that is not set", key);
  }
  return value;
}

/// As in Java, a value that is not above zero means the default.
Duration duration_of(const Configuration& configuration, std::string_view key, Duration fallback) {
  const Duration value = configuration.get_duration(key, 1ms).value_or(fallback);
  return value > 0ms ? std::min<Duration>(value, std::chrono::days(30)) : fallback;
}

Settings common_settings(const StoreRequest& request) {
  const Configuration& configuration = *request.configuration;
  Settings settings{.retries = request.retries,
                    .retry_interval = request.retry_interval,
                    .lease_wait = configuration.get_duration("howdah.lease.wait", 1s).value_or(65s),
                    .umask = configuration.umask()};
  settings.http.ca_file = text_of(configuration, "howdah.tls.ca.file");
  constexpr std::int64_t widest = 1024;
  if (const auto window = configuration.get_integer("howdah.rpc.window")) {
    settings.window = static_cast<std::size_t>(std::clamp<std::int64_t>(*window, 1, widest));
  }
  if (const auto minutes = configuration.get_real("fs.trash.interval")) {
    settings.has_trash = *minutes > 0;
  }
  return settings;
}

void require_private(const net::Origin& origin, std::string_view what) {
  if (origin.is_private()) return;
  fail(ErrorCode::configuration,
       "{} would go to {} in the clear; use TLS, with swebhdfs:// or https://", what,
       origin.text());
}

net::Origin private_origin(std::string_view url, std::string_view key) {
  const auto origin = net::origin_of(url);
  if (!origin) fail(ErrorCode::configuration, "{} must be a URL such as https://host/", key);
  require_private(*origin, "a secret");
  return *origin;
}

/// `setting(name)` gives a key's value; `prefix` is what the keys start with, for errors.
template <class Setting>
OAuthSettings oauth_settings(std::string_view prefix, Setting setting, bool by_refresh_token) {
  const auto required = [&](std::string_view name) {
    std::string value = setting(name);
    if (value.empty()) fail(ErrorCode::configuration, "OAuth needs {}{}", prefix, name);
    return value;
  };
  OAuthSettings oauth{
      .url = required("refresh.url"),
      .form = by_refresh_token ? "grant_type=refresh_token" : "grant_type=client_credentials"};
  private_origin(oauth.url, fmt::format("{}refresh.url", prefix));
  net::add_parameter(oauth.form, "client_id", required("client.id"));
  net::add_parameter(oauth.form, by_refresh_token ? "refresh_token" : "client_secret",
                     required(by_refresh_token ? "refresh.token" : "credential"));
  return oauth;
}

std::vector<std::string> namenode_ids(const StoreRequest& request) {
  return request.configuration->get_list("dfs.ha.namenodes." + request.authority);
}

std::vector<net::Origin> find_servers(const StoreRequest& request) {
  const Configuration& configuration = *request.configuration;
  const bool tls = request.scheme == "swebhdfs";
  const auto parse = [&](std::string_view text, std::string_view source) {
    constexpr std::uint16_t http_port = 9870;
    const auto address = net::parse_endpoint(text, tls ? http_port + 1 : http_port);
    const auto origin =
        net::origin_of(address ? net::Origin{.tls = tls, .address = *address}.text() : "");
    if (!origin) fail(ErrorCode::configuration, "{}: \"{}\" is not host:port", source, text);
    return *origin;
  };
  const std::string key = tls ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  const auto member = [&](const std::string& suffix) {
    const auto address = configuration.get(key + suffix);
    if (!address) fail(ErrorCode::configuration, "{}{} is not set", key, suffix);
    net::Origin origin = parse(*address, key + suffix);
    const std::string rpc = "dfs.namenode.rpc-address" + suffix;
    if (origin.address.host == "0.0.0.0") {
      origin.address.host = parse(configuration.get(rpc).value_or(""), rpc).address.host;
    }
    return origin;
  };
  std::vector<net::Origin> servers;
  const std::string suffix = "." + request.authority;
  for (const std::string& id : namenode_ids(request)) {
    servers.push_back(member(fmt::format("{}.{}", suffix, id)));
  }
  if (!servers.empty()) return servers;
  if (configuration.get(key + suffix)) return {member(suffix)};
  return {parse(request.authority, "the URI")};
}

void read_failover(const Configuration& configuration, Settings& settings) {
  // The keys of Java's WebHDFS client win over those of its RPC client.
  for (const std::string prefix : {"dfs.client.failover.", "dfs.http.client.failover."}) {
    if (const auto count = configuration.get_integer(prefix + "max.attempts")) {
      settings.max_failovers =
          static_cast<unsigned>(std::clamp<std::int64_t>(*count, 0, INT32_MAX));
    }
    settings.first_pause =
        duration_of(configuration, prefix + "sleep.base.millis", settings.first_pause);
    settings.longest_pause =
        duration_of(configuration, prefix + "sleep.max.millis", settings.longest_pause);
  }
}

/// When acting for another user, only that user's token counts.
const hadoop::Token* handed_token(const StoreRequest& request, const Settings& settings) {
  const hadoop::Identity& identity = settings.identity;
  if (identity.credentials->tokens.empty()) return nullptr;
  std::vector<const hadoop::Token*> found;
  for (const std::string& service : token_services(request, settings)) {
    found.push_back(identity.credentials->find(settings.token_kind, service));
  }
  // The same NameNodes issue and take both kinds.
  found.push_back(
      identity.credentials->find(hadoop::hdfs_token_kind, "ha-hdfs:" + request.authority));
  const auto fitting = std::ranges::find_if(found, [&](const hadoop::Token* token) {
    return token != nullptr &&
           (identity.proxy_user.empty() ||
            hadoop::owner_of(*request.configuration, *token) == identity.proxy_user);
  });
  return fitting == found.end() ? nullptr : *fitting;
}

/// Whether to log in with the secret of `key`, which is set.
bool takes_secret(const StoreRequest& request, std::string_view key, Settings& settings) {
  if (!is_meant_for(request, key)) return false;
  settings.confirm_secret = [request, key] { is_meant_for(request, key); };
  return true;
}

void choose_token(const StoreRequest& request, Settings& settings) {
  const std::string given = text_of(*request.configuration, token_key);
  std::optional<hadoop::Token> token;
  if (!given.empty() && takes_secret(request, token_key, settings)) {
    token = hadoop::decode_token(given);
    if (!token) fail(ErrorCode::configuration, "{} is no delegation token", token_key);
  } else if (const hadoop::Token* handed = handed_token(request, settings)) {
    token = *handed;
  }
  if (!token) return;
  settings.token = hadoop::encode_token(*token);
  settings.identity.user = hadoop::owner_of(*request.configuration, *token);
  settings.identity.proxy_user.clear();
}

void choose_proof(const StoreRequest& request, Settings& settings) {
  const Configuration& configuration = *request.configuration;
  const std::string password = text_of(configuration, password_key);
  const std::string bearer = text_of(configuration, bearer_key);
  if (!password.empty() && takes_secret(request, password_key, settings)) {
    settings.authorization = "Basic " + encode_base64(settings.identity.user + ":" + password);
  } else if (!bearer.empty() && takes_secret(request, bearer_key, settings)) {
    settings.authorization = "Bearer " + bearer;
  } else if (configuration.get_bool(oauth_key, false) &&
             takes_secret(request, oauth_key, settings)) {
    const std::string prefix = "dfs.webhdfs.oauth2.";
    const auto setting = [&](std::string_view name) {
      return text_of(configuration, prefix + std::string(name));
    };
    settings.oauth = oauth_settings(prefix, setting, !setting("refresh.token").empty());
  } else {
    return choose_token(request, settings);
  }
  for (const net::Origin& server : settings.servers) require_private(server, "the secret");
}

}  // namespace

std::vector<std::string> token_services(const StoreRequest& request, const Settings& settings) {
  if (namenode_ids(request).empty()) {
    return hadoop::token_services(*request.configuration, settings.servers.front().address);
  }
  return {fmt::format("ha-{}:{}", request.scheme, request.authority)};
}

Settings read_settings(const StoreRequest& request) {
  const Configuration& configuration = *request.configuration;
  Settings settings = common_settings(request);
  settings.servers = find_servers(request);
  const std::string gateway = "/" + text_of(configuration, "howdah.webhdfs.prefix");
  if (const std::string prefix = net::percent_encode(normalize_path(gateway), "/"); prefix != "/") {
    settings.base_path =
        prefix.ends_with(settings.base_path) ? prefix : prefix + settings.base_path;
  }
  settings.csrf_header =
      configuration.get("dfs.webhdfs.rest-csrf.custom-header").value_or(settings.csrf_header);
  settings.http.timeout = duration_of(configuration, "dfs.webhdfs.socket.read-timeout", 60s);
  settings.http.connect_timeout =
      duration_of(configuration, "dfs.webhdfs.socket.connect-timeout", 60s);
  read_failover(configuration, settings);

  settings.identity = request.identity();
  settings.may_fall_back =
      configuration.get_bool("ipc.client.fallback-to-simple-auth-allowed", false);
  settings.token_kind = request.scheme == "swebhdfs" ? tls_token_kind : plain_token_kind;
  choose_proof(request, settings);
  if (!settings.identity.proxy_user.empty()) {
    net::add_parameter(settings.parameters, "doas", settings.identity.proxy_user);
  }
  const std::string& user = settings.identity.effective_user();
  settings.home = normalize_path(
      fmt::format("/{}/{}", configuration.get("dfs.user.home.dir.prefix").value_or("/user"),
                  user.substr(0, user.find_first_of("/@"))));

  if (const auto copies = configuration.get_integer("dfs.replication")) {
    settings.layout += fmt::format("&replication={}", *copies);
  }
  if (const auto size = configuration.get_size("dfs.blocksize")) {
    settings.layout += fmt::format("&blocksize={}", *size);
  }
  return settings;
}

Settings read_data_lake_settings(const StoreRequest& request) {
  const Configuration& configuration = *request.configuration;
  const std::string account = request.authority.substr(0, request.authority.find_first_of(".:"));
  const auto setting = [&](std::string_view name) {
    for (const std::string& prefix :
         {fmt::format("fs.adl.account.{}.", account), std::string("fs.adl."), {"dfs.adls."}}) {
      std::string value = text_of(configuration, prefix + std::string(name));
      if (!value.empty()) return value;
    }
    return std::string();
  };
  const std::string endpoint = setting("endpoint");
  if (endpoint.empty()) {
    fail(ErrorCode::unsupported,
         "adl://{}: Azure Data Lake Storage Gen1 closed in February 2024. Data that moved to Gen2 "
         "is at abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH; for a server that still has "
         "the Gen1 API, set fs.adl.account.{}.endpoint",
         request.authority, account);
  }
  const std::string own_endpoint = fmt::format("fs.adl.account.{}.endpoint", account);
  if (!configuration.get(own_endpoint) && !request.sole_servers.claim("fs.adl.endpoint", account)) {
    fail(ErrorCode::configuration, "{}: fs.adl.endpoint cannot serve two accounts; set {}",
         request.prefix, own_endpoint);
  }
  Settings settings = common_settings(request);
  settings.is_data_lake = true;
  settings.servers = {private_origin(endpoint, "the adl endpoint")};
  settings.http.timeout = duration_of(configuration, "adl.http.timeout", 60s);
  settings.http.connect_timeout = settings.http.timeout;
  settings.has_trash = settings.has_trash.value_or(false);
  settings.parameters =
      fmt::format("&api-version=2018-09-01&tooid={}",
                  !configuration.get_bool("adl.feature.ownerandgroup.enableupn", false));
  settings.home = "/user/" + request.identity().effective_user();

  const std::string provider = setting("oauth2.access.token.provider.type");
  const bool by_refresh_token = to_lower(provider) == "refreshtoken";
  if (!provider.empty() && !by_refresh_token && to_lower(provider) != "clientcredential") {
    fail(ErrorCode::unsupported,
         "fs.adl.oauth2.access.token.provider.type is {}; use ClientCredential or RefreshToken",
         provider);
  }
  settings.oauth = oauth_settings(
      "fs.adl.oauth2.",
      [&](std::string_view name) { return setting(fmt::format("oauth2.{}", name)); },
      by_refresh_token);
  net::add_parameter(settings.oauth->form, "resource", "https://datalake.azure.net/");
  return settings;
}

}  // namespace howdah::webhdfs
