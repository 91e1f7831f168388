#include "store/webhdfs/secrets.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/text.h"

namespace howdah::webhdfs {
namespace {

constexpr std::string_view servers_key = "howdah.webhdfs.login.servers";

/// The authority of fs.defaultFS, if that is on WebHDFS.
std::string default_server(const hadoop::Configuration& configuration) {
  const std::string uri = to_lower(configuration.get("fs.defaultFS").value_or(""));
  if (!uri.starts_with("webhdfs://") && !uri.starts_with("swebhdfs://")) return {};
  const auto parts = split(uri, '/');
  return parts.size() < 3 ? "" : std::string(parts[2].substr(parts[2].rfind('@') + 1));
}

}  // namespace

bool is_meant_for(const StoreRequest& request, std::string_view key) {
  const std::string server = to_lower(request.authority);
  const std::string usual = default_server(*request.configuration);
  if (server == usual && request.sole_servers.is_connections_own(key)) return true;
  if (const auto named = request.configuration->get_list(servers_key); !named.empty()) {
    return std::ranges::any_of(named, [&](const std::string& each) {
      return server == to_lower(each) || server.starts_with(to_lower(each) + ':');
    });
  }
  if ((usual.empty() || server == usual) && request.sole_servers.claim(key, server)) return true;
  fail(ErrorCode::configuration,
       "{}: there is another WebHDFS server, and {} does not say which one it is for; add -D "
       "{}=HOST, or keep each login in a saved connection",
       request.prefix, key, servers_key);
}

void expect_server(const SoleServers& servers, const std::string& authority) {
  for (const std::string_view key : {password_key, bearer_key, oauth_key, token_key}) {
    std::ignore = servers.claim(key, to_lower(authority));
  }
}

}  // namespace howdah::webhdfs
