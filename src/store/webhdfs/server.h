#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "hadoop/auth/http_login.h"
#include "store/webhdfs/oauth.h"
#include "store/webhdfs/settings.h"

namespace howdah::webhdfs {

struct Answer {
  net::HttpResponse head;
  /// For a success, to read its body from. That of any other response is in `head`.
  std::unique_ptr<net::HttpExchange> body;
};

/// Ends the request, and waits for what the server says to it. A web page is never a success.
Answer answer_to(std::unique_ptr<net::HttpExchange> exchange);

/// Authenticated requests to one NameNode, HttpFS server or gateway. Thread-safe.
class Server {
 public:
  /// `settings` and `http` must outlive it.
  Server(net::Origin address, const Settings& settings, net::HttpClient& http);

  const net::Origin origin;
  /// Until when it is taken for the active NameNode without asking.
  std::atomic<Deadline> active_until = Deadline::min();

  /// The URL of a path, without a query.
  [[nodiscard]] std::string url_of(std::string_view path) const;

  /// `request` is for this origin. A `token` that is not empty stands in for the user's login.
  Answer send(net::HttpRequest request, const std::string& token);

  /// Adds the user's proof to a request for this origin that cannot be sent twice.
  void authorize(net::HttpRequest& request);

 private:
  Answer exchange(const net::HttpRequest& request);
  Answer send_with(net::HttpRequest request, std::string authorization);

  const Settings& settings_;
  net::HttpClient& http_;
  hadoop::HttpLogin login_;
  std::optional<AccessToken> access_token_;
};

}  // namespace howdah::webhdfs
