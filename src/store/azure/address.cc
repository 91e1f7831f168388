#include "store/azure/address.h"

#include <algorithm>
#include <map>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace howdah::azure {
namespace {

constexpr auto npos = std::string::npos;
constexpr std::string_view connection_variable = "AZURE_STORAGE_CONNECTION_STRING";

/// The first label of an endpoint's host or, in an emulator's address, its path.
std::string account_of_endpoint(std::string_view url) {
  const auto parts = split(url, '/');
  if (parts.size() < 3) return {};
  if (parts.size() > 3 && !parts[3].empty()) return std::string(parts[3]);
  return std::string(parts[2].substr(0, parts[2].find('.')));
}

/// The account that has a key or a SAS among the settings, if there is just one.
std::string sole_account(const hadoop::Configuration& configuration) {
  std::map<std::string, std::string> hosts;
  for (const std::string_view prefix : {"fs.azure.account.key.", "fs.azure.account.auth.type."}) {
    for (const std::string& key : configuration.keys_under(prefix)) {
      const std::string host = key.substr(prefix.size());
      hosts.emplace(host.substr(0, host.find('.')), host);
    }
  }
  for (const std::string& key : configuration.keys_under("fs.azure.sas.")) {
    const std::size_t domain = std::min(key.find(".blob."), key.find(".dfs."));
    if (domain == npos) continue;
    const std::string host = key.substr(key.rfind('.', domain - 1) + 1);
    hosts.emplace(host.substr(0, host.find('.')), host);
  }
  return hosts.size() == 1 ? hosts.begin()->second : "";
}

std::string default_account(const hadoop::Configuration& configuration, bool use_environment) {
  std::string host = configuration.get("howdah.azure.account").value_or("");
  if (host.empty()) {
    const std::string authority = default_authority(configuration);
    if (authority.contains('@') || authority.contains('.')) {
      host = authority.substr(authority.find('@') + 1);
    }
  }
  if (host.empty() && use_environment) {
    const auto given = connection_string_from_environment();
    host = given ? given->account : account_from_environment();
  }
  return host.empty() ? sole_account(configuration) : host;
}

std::string take_container(std::string& path) {
  const std::size_t start = path.find_first_not_of('/');
  if (start == npos) return {};
  const std::size_t end = std::min(path.find('/', start), path.size());
  std::string container = path.substr(start, end - start);
  path.erase(0, end);
  return container;
}

/// To Hadoop, "wasb:///a/b" is /a/b in the default container. To SnapLogic it is /b in container a.
void refuse_two_readings(std::string_view scheme, std::string_view container,
                         const hadoop::Configuration& configuration) {
  const std::string authority = default_authority(configuration);
  const std::size_t at = authority.find('@');
  if (at == npos || authority.substr(0, at) == container) return;
  fail(ErrorCode::usage,
       "{0}:/// may start with a container, or with a directory of fs.defaultFS; write "
       "{0}://CONTAINER{1}/PATH, or the path alone",
       scheme, authority.substr(at));
}

bool holds_only(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || others.contains(c);
  });
}

}  // namespace

std::optional<ConnectionString> connection_string_from_environment() {
  const std::string text = environment_variable(std::string(connection_variable)).value_or("");
  if (trim(text).empty()) return std::nullopt;
  std::map<std::string, std::string> fields{{"defaultendpointsprotocol", "https"}};
  for (const std::string_view field : split(text, ';')) {
    const std::size_t equals = field.find('=');
    if (equals == npos) continue;
    fields[to_lower(trim(field.substr(0, equals)))] = trim(field.substr(equals + 1));
  }
  ConnectionString found{.account = fields["accountname"],
                         .key = fields["accountkey"],
                         .sas = fields["sharedaccesssignature"],
                         .blob_endpoint = fields["blobendpoint"]};
  if (found.account.empty()) found.account = account_of_endpoint(found.blob_endpoint);
  if (found.account.empty()) {
    fail(ErrorCode::configuration, "{} has neither AccountName nor BlobEndpoint",
         connection_variable);
  }
  if (found.blob_endpoint.empty() && fields.contains("endpointsuffix")) {
    found.blob_endpoint = fmt::format("{}://{}.blob.{}", fields["defaultendpointsprotocol"],
                                      found.account, fields["endpointsuffix"]);
  }
  return found;
}

std::string default_authority(const hadoop::Configuration& configuration) {
  const std::string uri = to_lower(configuration.get("fs.defaultFS").value_or(""));
  const auto parts = split(uri, '/');
  const bool is_azure = uri.starts_with("wasb") || uri.starts_with("abfs");
  return is_azure && parts.size() >= 3 ? std::string(parts[2]) : "";
}

std::string account_from_environment() {
  return environment_variable("AZURE_STORAGE_ACCOUNT")
      .value_or(environment_variable("AZURE_STORAGE_ACCOUNT_NAME").value_or(""));
}

void complete_address(std::string_view scheme, std::string& authority, std::string& path,
                      const hadoop::Configuration& configuration, bool use_environment) {
  std::string container;
  std::string host;
  if (const std::size_t at = authority.find('@'); at != npos) {
    container = authority.substr(0, at);
    host = authority.substr(at + 1);
  } else if (authority.empty() || authority.contains('.')) {
    container = take_container(path);
    host = authority;
    if (host.empty()) refuse_two_readings(scheme, container, configuration);
  } else {
    container = authority;
  }
  if (host.empty()) host = default_account(configuration, use_environment);
  host = to_lower(host);
  // Neither name is shown: what was mistyped into their place may be a secret.
  if (container.empty() || !holds_only(container, "-$")) {
    fail(ErrorCode::usage,
         "a {0}: path needs a container, named in lower-case letters, digits and hyphens; write "
         "{0}://CONTAINER@ACCOUNT/PATH",
         scheme);
  }
  if (host.empty() || !holds_only(host, "-.:")) {
    fail(ErrorCode::configuration,
         "a {0}: path needs a storage account; write {0}://CONTAINER@ACCOUNT/PATH, or set "
         "howdah.azure.account or {1}",
         scheme, connection_variable);
  }
  authority = container + "@" + host;
}

}  // namespace howdah::azure
