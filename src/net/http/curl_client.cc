#include <curl/curl.h>
#include <unistd.h>

#include <array>
#include <mutex>

#include "base/environment.h"
#include "base/text.h"
#include "net/http.h"

namespace howdah::net {
namespace {

/// libcurl's own default is a path on the machine where it was built.
std::string machine_ca_file() {
  std::string named = environment_variable("SSL_CERT_FILE").value_or("");
  if (!named.empty()) return named;
  for (const char* path : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (::access(path, R_OK) == 0) return path;
  }
  return "/etc/ssl/cert.pem";
}

ErrorCode code_of(CURLcode result) {
  switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
      return ErrorCode::timeout;
    case CURLE_PEER_FAILED_VERIFICATION:
      return ErrorCode::authentication;
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_URL_MALFORMAT:
      return ErrorCode::configuration;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return ErrorCode::protocol;
    case CURLE_FILESIZE_EXCEEDED:
      return ErrorCode::limit;
    default:
      return ErrorCode::connection;
  }
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList header_list(const std::vector<HttpHeader>& headers) {
  // Asking leave to send a body would cost a round trip.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const HttpHeader& header : headers) {
    const std::string line = header.name + ": " + header.value;
    if (line.find_first_of("\r\n") != std::string::npos) {
      fail(ErrorCode::usage, "the header {} holds a line break", header.name);
    }
    if (!list || curl_slist_append(list.get(), line.c_str()) == nullptr) throw std::bad_alloc();
  }
  return list;
}

/// Makes one request at a time, and keeps its connections.
class Handle {
 public:
  Handle() {
    if (!easy_ || !multi_) fail(ErrorCode::io, "libcurl cannot start");
  }

  HttpResponse send(const HttpRequest& request, const HttpOptions& options) {
    const HeaderList headers = header_list(request.headers);
    HttpResponse response;
    curl_easy_reset(easy_.get());
    configure(options);
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    if (request.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, &response.body);
    if (const CURLcode result = perform(); result != CURLE_OK) {
      throw Error(code_of(result),
                  cause_.front() != '\0' ? cause_.data() : curl_easy_strerror(result));
    }
    read_head(response);
    return response;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode result = curl_easy_setopt(easy_.get(), option, value); result != CURLE_OK) {
      fail(ErrorCode::unsupported, "libcurl refuses an option: {}", curl_easy_strerror(result));
    }
  }

  void configure(const HttpOptions& options) {
    cause_.front() = '\0';
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise giving up waits for a silent name server.
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(options.timeout.count()));
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(options.max_response_size));
    set(CURLOPT_CAINFO, options.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* body) {
    const auto kept = attempt([&] { static_cast<std::string*>(body)->append(bytes, size); });
    return kept ? size : 0;
  }

  CURLcode perform() {
    const std::stop_token& stop = current_stop_token();
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
    constexpr int longest_wait_ms = 1000;  // libcurl shortens it for its own deadlines.
    CURLMcode state = curl_multi_add_handle(multi_.get(), easy_.get());
    while (state == CURLM_OK && !stop.stop_requested()) {
      int running = 0;
      state = curl_multi_perform(multi_.get(), &running);
      if (state != CURLM_OK || running == 0) break;
      state = curl_multi_poll(multi_.get(), nullptr, 0, longest_wait_ms, nullptr);
    }
    int more = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &more);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): libcurl's way to give the result.
    const auto result = done != nullptr ? std::optional(done->data.result) : std::nullopt;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    if (result) return *result;
    throw_if_cancelled();
    fail(ErrorCode::io, "libcurl failed: {}", curl_multi_strerror(state));
  }

  void read_head(HttpResponse& response) {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    response.status = static_cast<int>(status);
    curl_header* header = nullptr;
    while ((header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) != nullptr) {
      response.headers.push_back({.name = to_lower(header->name), .value = header->value});
    }
  }

  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(),
                                                               curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

class CurlClient final : public HttpClient {
 public:
  explicit CurlClient(HttpOptions options) : options_(std::move(options)) {
    if (options_.ca_file.empty()) options_.ca_file = machine_ca_file();
  }

  Result<HttpResponse> send(const HttpRequest& request) override {
    return attempt([&] {
      std::unique_ptr<Handle> handle = take();
      HttpResponse response = handle->send(request, options_);
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(handle));
      return response;
    });
  }

 private:
  std::unique_ptr<Handle> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Handle>();
    std::unique_ptr<Handle> handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }

  HttpOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;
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
