// HTTP and HTTPS. The work is done by libcurl, in the module "http" (http/).
#pragma once

#include <cstddef>
#include <memory>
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
};

struct HttpResponse {
  int status = 0;
  /// Names are in lower case.
  std::vector<HttpHeader> headers;
  std::string body;

  /// What follows `prefix` in the first header `name` that starts with it, in any letter case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name,
                                                       std::string_view prefix = {}) const;
};

struct HttpOptions {
  /// For a whole request, from connecting to the last byte.
  Duration timeout = std::chrono::seconds(60);
  std::size_t max_response_size = std::size_t{1} << 20U;
  /// The authorities to trust, as PEM. If empty: SSL_CERT_FILE, or else the machine's.
  std::string ca_file;
};

/// Sends requests over connections that it keeps open. It follows no redirect, keeps no cookie and,
/// like Java, ignores proxies in the environment. Thread-safe; not for use after `fork`.
class HttpClient {
 public:
  virtual ~HttpClient() = default;

  /// Any status is a response. A server whose certificate does not pass is an `authentication`
  /// error. After `connection` or `timeout`, the request may have been acted on.
  virtual Result<HttpResponse> send(const HttpRequest& request) = 0;
};

struct HttpModule {
  static constexpr ModuleName module{.name = "http", .revision = 1, .purpose = "HTTP and HTTPS"};

  virtual ~HttpModule() = default;
  virtual Result<std::unique_ptr<HttpClient>> make_client(const HttpOptions& options) = 0;
};

/// Loads the module.
std::unique_ptr<HttpClient> make_http_client(const HttpOptions& options);

}  // namespace howdah::net
