#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/message.h"
#include "hadoop/kms/key_provider.h"
#include "hadoop/kms/kms_settings.h"
#include "net/http.h"

namespace howdah::hadoop {

/// Authenticated requests to one server of a KMS. Thread-safe.
///
/// With a delegation token, each request carries it. Otherwise the first is answered with a
/// challenge, and the answer to that (SPNEGO, or a plain name) with a cookie that serves the rest.
class KmsServer {
 public:
  /// `settings` and `http` must outlive it.
  KmsServer(const KeyProvider& provider, const net::Endpoint& address, const KmsSettings& settings,
            net::HttpClient& http);

  /// `request.url` is what follows "/v1/", and has a query. Gives the JSON reply, which may be
  /// empty; any status but 2xx is an error.
  Message call(net::HttpRequest request, const std::optional<Token>& token);

 private:
  net::HttpResponse send_as_user(const net::HttpRequest& request);
  net::HttpResponse log_in(const net::HttpRequest& request);
  net::HttpResponse negotiate(const net::HttpRequest& request);
  net::HttpResponse send(net::HttpRequest request, std::optional<net::HttpHeader> proof = {});

  const std::string url_;
  const std::string host_;
  const KmsSettings& settings_;
  net::HttpClient& http_;
  std::mutex mutex_;
  std::string cookie_;
};

}  // namespace howdah::hadoop
