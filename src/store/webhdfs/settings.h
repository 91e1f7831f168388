#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hadoop/identity.h"
#include "net/http.h"
#include "net/url.h"
#include "store/store_request.h"

namespace howdah::webhdfs {

/// How to get OAuth 2 access tokens.
struct OAuthSettings {
  std::string url;
  /// The grant, as a form. It holds secrets.
  std::string form;
};

/// All that the store takes from the configuration, checked once.
struct Settings {
  /// In the order to try them.
  std::vector<net::Origin> servers;
  /// What the path of each URL starts with.
  std::string base_path = "/webhdfs/v1";
  /// Azure Data Lake Gen1: it pages differently, redirects nothing, and takes short bodies only.
  bool is_data_lake = false;
  /// For the query of every request, each after a '&'.
  std::string parameters;
  std::string csrf_header = "X-XSRF-HEADER";
  net::HttpOptions http;

  // Of the next four, the first that is set proves who calls.
  /// The header's value. It is a secret.
  std::string authorization;
  std::optional<OAuthSettings> oauth;
  /// A delegation token, as a URL holds it.
  std::string token;
  hadoop::Identity identity;
  /// Throws if a server that was named later leaves in doubt whose the secret is.
  std::function<void()> confirm_secret = [] {};
  bool may_fall_back = false;
  /// Of this store's delegation tokens.
  std::string token_kind;

  std::size_t window = 32;
  unsigned max_failovers = 15;
  Duration first_pause{500};
  Duration longest_pause{15'000};
  unsigned retries = 0;
  Duration retry_interval{};
  /// How long to wait for another writer to let go of a file.
  Duration lease_wait{};

  std::uint16_t umask = 0;
  /// For the query of CREATE, each after a '&'.
  std::string layout;
  std::string home = "/";
  /// What fs.trash.interval says, if it is set.
  std::optional<bool> has_trash;
};

/// For `webhdfs` and `swebhdfs`.
Settings read_settings(const StoreRequest& request);

/// For `adl`.
Settings read_data_lake_settings(const StoreRequest& request);

/// The services under which a token for this store may be filed. The first is the one that Java
/// looks for. It may ask a name server.
std::vector<std::string> token_services(const StoreRequest& request, const Settings& settings);

}  // namespace howdah::webhdfs
