#pragma once

#include <optional>
#include <string>

#include "base/message.h"
#include "hadoop/auth/http_login.h"
#include "hadoop/kms/key_provider.h"
#include "hadoop/kms/kms_settings.h"
#include "net/http.h"

namespace howdah::hadoop {

/// Authenticated requests to one server of a KMS. Thread-safe.
///
/// With a delegation token, each request carries it. Otherwise the user logs in.
class KmsServer {
 public:
  /// `settings` and `http` must outlive it.
  KmsServer(const KeyProvider& provider, const net::Endpoint& address, const KmsSettings& settings,
            net::HttpClient& http);

  /// `request.url` is what follows "/v1/", and has a query. Gives the JSON reply, which may be
  /// empty; any status but 2xx is an error.
  Message call(net::HttpRequest request, const std::optional<Token>& token);

 private:
  net::HttpResponse send(net::HttpRequest request);

  const std::string url_;
  const KmsSettings& settings_;
  net::HttpClient& http_;
  HttpLogin login_;
};

}  // namespace howdah::hadoop
