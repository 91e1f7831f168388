// Which server gets a password or token. Whoever is sent one can use it elsewhere.
#pragma once

#include <string>
#include <string_view>

#include "store/store_request.h"

namespace howdah::webhdfs {

inline constexpr std::string_view password_key = "howdah.webhdfs.password";
inline constexpr std::string_view bearer_key = "howdah.webhdfs.oauth.token";
inline constexpr std::string_view oauth_key = "dfs.webhdfs.oauth2.enabled";
inline constexpr std::string_view token_key = "howdah.webhdfs.token";

/// Whether the secret of one of these keys is meant for the request's server. Throws
/// `configuration` if that cannot be told.
bool is_meant_for(const StoreRequest& request, std::string_view key);

/// Notes a server that will be used, so that an earlier one is not taken for the only one.
void expect_server(const SoleServers& servers, const std::string& authority);

}  // namespace howdah::webhdfs
