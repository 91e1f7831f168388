#include "net/http/curl_exchange.h"

#include <array>

#include "base/text.h"

namespace howdah::net {
namespace {

constexpr long buffer_size = 256L << 10U;
/// Less than servers keep an idle connection, so that none closes it under a request.
constexpr long kept_idle_seconds = 5;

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
    default:
      return ErrorCode::connection;
  }
}

/// The next try should reach another server. And MinIO, once it has tired of waiting on a
/// connection, keeps it open and yet fails what comes on it, with 499.
bool spoils_connection(int status) { return status == 408 || status >= 499; }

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

class CurlExchange final : public HttpExchange {
 public:
  CurlExchange(HandlePool& handles, const HttpOptions& options, const HttpRequest& request,
               const ExchangeKind& kind)
      : handles_(handles),
        patience_(options.timeout),
        once_(request.once),
        has_length_(kind.length.has_value()),
        headers_(header_list(request.headers)),
        handle_(handles.take()) {
    configure(options);
    describe(request, kind);
    if (kind.is_timed_whole) set(CURLOPT_TIMEOUT_MS, static_cast<long>(options.timeout.count()));
    check(curl_multi_add_handle(multi(), easy()));
  }

  CurlExchange(const CurlExchange&) = delete;
  CurlExchange& operator=(const CurlExchange&) = delete;

  ~CurlExchange() override {
    const bool is_fit = !spoils_connection(status());
    curl_multi_remove_handle(multi(), easy());
    curl_easy_reset(easy());
    if (!is_fit) return;
    std::ignore = attempt([&] { handles_.give_back(std::move(handle_)); });
  }

  Result<bool> write(std::string_view bytes) override {
    unsent_ = bytes;
    Result<bool> taken = attempt([&] {
      resume();
      run_until([&] { return unsent_.empty() || has_head_; });
      if (!has_head_) throw_if_failed();
      // A quick server answers a body of known length as soon as its last byte has left.
      return !has_head_ || (has_length_ && unsent_.empty());
    });
    unsent_ = {};
    return taken;
  }

  Result<HttpResponse> head() override {
    return attempt([&] {
      body_ended_ = true;
      resume();
      run_until([&] { return has_head_; });
      if (!has_head_) throw_if_failed();
      HttpResponse response{.status = status()};
      curl_header* header = nullptr;
      while ((header = curl_easy_nextheader(easy(), CURLH_HEADER, -1, header)) != nullptr) {
        response.headers.push_back({.name = to_lower(header->name), .value = header->value});
      }
      return response;
    });
  }

  Result<std::string_view> read() override {
    return attempt([&] {
      if (std::exchange(received_was_given_, true)) received_.clear();
      run_until([&] { return !received_.empty(); });
      if (received_.empty()) throw_if_failed();
      return std::string_view(received_);
    });
  }

 private:
  [[nodiscard]] CURL* easy() const { return handle_.easy.get(); }
  [[nodiscard]] CURLM* multi() const { return handle_.multi.get(); }

  [[nodiscard]] int status() const {
    long code = 0;
    curl_easy_getinfo(easy(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode result = curl_easy_setopt(easy(), option, value); result != CURLE_OK) {
      fail(ErrorCode::unsupported, "libcurl refuses an option: {}", curl_easy_strerror(result));
    }
  }

  static void check(CURLMcode state) {
    if (state != CURLM_OK) fail(ErrorCode::io, "libcurl failed: {}", curl_multi_strerror(state));
  }

  void configure(const HttpOptions& options) {
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise giving up waits for a silent name server.
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    if (options.proxy) set(CURLOPT_PROXY, options.proxy->c_str());
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options.connect_timeout.count()));
    set(CURLOPT_MAXAGE_CONN, kept_idle_seconds);
    set(CURLOPT_BUFFERSIZE, buffer_size);
    set(CURLOPT_CAINFO, options.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set(CURLOPT_PREREQFUNCTION, &before_sending);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_HEADERFUNCTION, &receive_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
  }

  void describe(const HttpRequest& request, const ExchangeKind& kind) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (request.method == "GET") return;
    if (request.method == "HEAD") return set(CURLOPT_NOBODY, 1L);
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.method == "DELETE" && request.body.empty() && !kind.is_upload) return;
    if (!kind.is_upload) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_COPYPOSTFIELDS, request.body.data());
      return;
    }
    set(CURLOPT_UPLOAD, 1L);
    // It is allocated for each request, and libcurl takes no less than 16 KiB.
    set(CURLOPT_UPLOAD_BUFFERSIZE,
        static_cast<long>(std::min<std::uint64_t>(kind.length.value_or(buffer_size), buffer_size)));
    set(CURLOPT_READFUNCTION, &supply);
    set(CURLOPT_READDATA, this);
    if (kind.length) set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(*kind.length));
  }

  /// libcurl comes here a second time when it is about to repeat the request.
  static int before_sending(void* self, char* /*server*/, char* /*client*/, int /*server_port*/,
                            int /*client_port*/) {
    auto& exchange = *static_cast<CurlExchange*>(self);
    const bool again = std::exchange(exchange.may_have_left_, true);
    return again && exchange.once_ ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  static std::size_t supply(char* buffer, std::size_t /*one*/, std::size_t size, void* self) {
    auto& exchange = *static_cast<CurlExchange*>(self);
    if (exchange.unsent_.empty() && !exchange.body_ended_) {
      exchange.is_paused_ = true;
      return CURL_READFUNC_PAUSE;
    }
    const std::size_t count = exchange.unsent_.copy(buffer, size);
    exchange.unsent_.remove_prefix(count);
    exchange.has_moved_ = true;
    return count;
  }

  static std::size_t receive_header(char* line, std::size_t /*one*/, std::size_t size, void* self) {
    constexpr int first_final_status = 200;
    auto& exchange = *static_cast<CurlExchange*>(self);
    if (size <= 2 && trim({line, size}).empty() && exchange.status() >= first_final_status) {
      exchange.has_head_ = true;
    }
    return size;
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    auto& exchange = *static_cast<CurlExchange*>(self);
    return attempt([&] { exchange.received_.append(bytes, size); }) ? size : 0;
  }

  void resume() {
    if (std::exchange(is_paused_, false) && !result_) curl_easy_pause(easy(), CURLPAUSE_CONT);
  }

  /// Also returns when the transfer has ended, well or not.
  template <class Done>
  void run_until(Done done) {
    if (result_ || done()) return;
    const std::stop_callback wake(current_stop_token(), [this] { curl_multi_wakeup(multi()); });
    Deadline deadline = Clock::now() + patience_;
    while (true) {
      throw_if_cancelled();
      step();
      if (result_ || done()) return;
      const Deadline now = Clock::now();
      if (std::exchange(has_moved_, false)) deadline = now + patience_;
      if (now >= deadline) {
        throw failure(ErrorCode::timeout, fmt::format("silent for {} ms", patience_.count()));
      }
      // libcurl shortens the wait for its own deadlines.
      const Duration wait = std::min(std::chrono::ceil<Duration>(deadline - now), Duration(1000));
      check(curl_multi_poll(multi(), nullptr, 0, static_cast<int>(wait.count()), nullptr));
    }
  }

  void step() {
    int count = 0;
    check(curl_multi_perform(multi(), &count));
    if (const CURLMsg* ended = curl_multi_info_read(multi(), &count)) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): libcurl's way to give the result.
      result_ = ended->data.result;
    }
  }

  void throw_if_failed() const {
    const CURLcode result = result_.value_or(CURLE_OK);
    if (result == CURLE_OK) return;
    if (result == CURLE_ABORTED_BY_CALLBACK) {
      throw failure(ErrorCode::connection, "the server closed the connection");
    }
    throw failure(code_of(result),
                  cause_.front() != '\0' ? cause_.data() : curl_easy_strerror(result));
  }

  [[nodiscard]] Error failure(ErrorCode code, std::string message) const {
    return {once_ && may_have_left_ ? ErrorCode::outcome_unknown : code, std::move(message)};
  }

  HandlePool& handles_;
  const Duration patience_;
  const bool once_;
  const bool has_length_;
  const HeaderList headers_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::string_view unsent_;
  std::string received_;
  std::optional<CURLcode> result_;
  bool may_have_left_ = false;
  bool is_paused_ = false;
  bool body_ended_ = false;
  bool has_moved_ = false;
  bool has_head_ = false;
  bool received_was_given_ = false;
  Handle handle_;
};

}  // namespace

Handle HandlePool::take() {
  std::unique_lock lock(mutex_);
  if (!idle_.empty()) {
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }
  lock.unlock();
  Handle handle;
  if (!handle.easy || !handle.multi) fail(ErrorCode::io, "libcurl cannot start");
  return handle;
}

void HandlePool::give_back(Handle handle) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(handle));
}

std::unique_ptr<HttpExchange> start_exchange(HandlePool& handles, const HttpOptions& options,
                                             const HttpRequest& request, const ExchangeKind& kind) {
  return std::make_unique<CurlExchange>(handles, options, request, kind);
}

}  // namespace howdah::net
