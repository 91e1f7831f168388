#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "store/webhdfs/settings.h"

namespace howdah::webhdfs {

/// An OAuth 2 access token that is fetched when first needed, and again before it expires.
/// Thread-safe.
class AccessToken {
 public:
  /// Both must outlive it.
  AccessToken(const OAuthSettings& settings, net::HttpClient& http)
      : settings_(settings), http_(http) {}

  /// The value of the Authorization header. It is not `refused`, which a server has turned down.
  std::string header(std::string_view refused = {});

 private:
  const OAuthSettings& settings_;
  net::HttpClient& http_;
  std::mutex mutex_;
  std::condition_variable_any fetched_;
  bool is_fetching_ = false;
  std::string header_;
  Deadline stale_;
};

}  // namespace howdah::webhdfs
