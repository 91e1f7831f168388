#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "hadoop/identity.h"
#include "net/http.h"

namespace howdah::hadoop {

/// A user's login to one of Hadoop's web servers. The first request is answered with a challenge,
/// and the answer to that (SPNEGO, or a plain name) with a cookie that serves the rest.
/// Thread-safe.
class HttpLogin {
 public:
  /// Gives the response, with its body if it is a refusal.
  using Send = std::function<net::HttpResponse(const net::HttpRequest&)>;

  /// `identity` must outlive it. `may_fall_back` lets a secure client use a server that is not.
  HttpLogin(const Identity& identity, std::string_view host, bool may_fall_back);

  /// Sends `request`, whose URL has a query, and again only after a refusal to act on it.
  net::HttpResponse send(const net::HttpRequest& request, const Send& send);

  /// Sends the harmless `probe`, unless it is known how the server authenticates. One that lets
  /// anybody in would otherwise serve a secure client as its anonymous user.
  void require_challenge(const net::HttpRequest& probe, const Send& send);

  /// Adds the proof to a request that cannot be sent twice. Call it soon after `send`.
  void authorize(net::HttpRequest& request);

 private:
  [[nodiscard]] net::HttpRequest with_name(net::HttpRequest request) const;
  bool add_cookie(net::HttpRequest& request);
  net::HttpResponse log_in(const net::HttpRequest& request, const Send& send);
  net::HttpResponse negotiate(net::HttpRequest request, const Send& send);
  void fall_back();

  const Identity& identity_;
  const std::string host_;
  const bool may_fall_back_;
  std::atomic<bool> by_name_;
  std::atomic<bool> was_challenged_ = false;
  std::mutex mutex_;
  std::string cookie_;
};

/// Whether the response is from the filter in front of a server, which did not let the request in.
bool wants_login(const net::HttpResponse& response);

/// An HttpClient's error, with what to do if it is about the server's certificate.
Error with_trust_mend(const Error& error);

}  // namespace howdah::hadoop
