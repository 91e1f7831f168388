// HTTP and HTTPS. The work is done by libcurl, in the module "http" (http/).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/error.h"
#include "base/module.h"

namespace howdah::net {

struct HttpHeader {
  std::string name;
  std::string value;
};

struct HttpRequest {
  std::string method = "GET";
  /// Errors never repeat it, since a query may hold a secret.
  std::string url;
  std::vector<HttpHeader> headers;
  std::string body;
  /// It must not be acted on twice. So it is not sent again when a kept connection turns out to be
  /// dead, and any failure once it may have left is `outcome_unknown`.
  bool once = false;
};

struct HttpResponse {
  int status = 0;
  /// Names are in lower case.
  std::vector<HttpHeader> headers;
  std::string body;

  /// What follows `prefix` in the first header `name` that starts with it, in any letter case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name,
                                                       std::string_view prefix = {}) const;
  /// Whether it is a web page, as a proxy sends in its own name to ask for a login or to say that
  /// the service is down. That often has the status 200.
  [[nodiscard]] bool is_page() const;
};

struct HttpOptions {
  /// For all of a `send`, from connecting to the last byte. In an exchange, for each wait in which
  /// no byte moves.
  Duration timeout = std::chrono::seconds(60);
  Duration connect_timeout = std::chrono::seconds(60);
  /// Of what `send` gives.
  std::size_t max_response_size = std::size_t{1} << 20U;
  /// The authorities to trust, as PEM. If empty: SSL_CERT_FILE, or else the machine's.
  std::string ca_file;
  /// HOST:PORT. If empty there is no proxy, as in Java. If unset, `https_proxy` and its like count.
  std::optional<std::string> proxy = "";
};

/// A request under way, whose bodies may have any length. Bytes move only during its calls, which
/// come from one thread at a time. Dropping it early closes the connection. After any error, drop
/// it.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  /// Adds to an upload's body. False if the server has answered without waiting for the rest.
  virtual Result<bool> write(std::string_view bytes) = 0;
  /// Ends the request, and gives the response without its body.
  virtual Result<HttpResponse> head() = 0;
  /// The next bytes of the response's body, valid until the next call; none at its end.
  virtual Result<std::string_view> read() = 0;
};

/// Sends requests over connections that it keeps open. It follows no redirect and keeps no cookie.
/// Thread-safe; not for use after `fork`.
class HttpClient {
 public:
  virtual ~HttpClient() = default;

  /// Any status is a response. A server whose certificate does not pass is an `authentication`
  /// error. After `connection` or `timeout`, the request may have been acted on.
  virtual Result<HttpResponse> send(const HttpRequest& request) = 0;

  // These wait for nothing. The exchange has the errors of `send`, and must not outlive the client.

  virtual Result<std::unique_ptr<HttpExchange>> start(const HttpRequest& request) = 0;
  /// The body is what is written to the exchange: `length` bytes, or else any number, in chunks.
  virtual Result<std::unique_ptr<HttpExchange>> start_upload(
      const HttpRequest& request, std::optional<std::uint64_t> length) = 0;
};

struct HttpModule {
  static constexpr ModuleName module{.name = "http", .revision = 3, .purpose = "HTTP and HTTPS"};

  virtual ~HttpModule() = default;
  virtual Result<std::unique_ptr<HttpClient>> make_client(const HttpOptions& options) = 0;
};

/// Appends the rest of the response's body; `limit` if that takes `body` past `max_size`.
void read_body(HttpExchange& exchange, std::string& body, std::size_t max_size);

/// Loads the module.
std::unique_ptr<HttpClient> make_http_client(const HttpOptions& options);

}  // namespace howdah::net
