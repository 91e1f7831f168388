#include <curl/curl.h>

#include "net/ca_file.h"
#include "net/http.h"
#include "net/http/curl_exchange.h"

namespace howdah::net {
namespace {

class CurlClient final : public HttpClient {
 public:
  explicit CurlClient(HttpOptions options) : options_(std::move(options)) {
    if (options_.ca_file.empty()) options_.ca_file = machine_ca_file();
  }

  Result<HttpResponse> send(const HttpRequest& request) override {
    return attempt([&] {
      const auto exchange = start_exchange(handles_, options_, request, {.is_timed_whole = true});
      HttpResponse response = unwrap(exchange->head());
      read_body(*exchange, response.body, options_.max_response_size);
      return response;
    });
  }

  Result<std::unique_ptr<HttpExchange>> start(const HttpRequest& request) override {
    return attempt([&] { return start_exchange(handles_, options_, request, {}); });
  }

  Result<std::unique_ptr<HttpExchange>> start_upload(const HttpRequest& request,
                                                     std::optional<std::uint64_t> length) override {
    return attempt([&] {
      return start_exchange(handles_, options_, request, {.is_upload = true, .length = length});
    });
  }

 private:
  HttpOptions options_;
  HandlePool handles_;
};

class CurlModule final : public HttpModule {
 public:
  Result<std::unique_ptr<HttpClient>> make_client(const HttpOptions& options) override {
    return attempt([&]() -> std::unique_ptr<HttpClient> {
      if (started_ != CURLE_OK) {
        fail(ErrorCode::io, "libcurl cannot start: {}", curl_easy_strerror(started_));
      }
      return std::make_unique<CurlClient>(options);
    });
  }

 private:
  CURLcode started_ = curl_global_init(CURL_GLOBAL_DEFAULT);
};

}  // namespace
}  // namespace howdah::net

HOWDAH_MODULE(howdah::net::HttpModule, howdah::net::CurlModule)
