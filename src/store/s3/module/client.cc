#include "client.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>
#include <aws/s3/S3EndpointProvider.h>
#include <curl/curl.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace howdah::s3 {
namespace {

using object::Failure;
using object::Fault;

constexpr long buffer_bytes = 256L << 10U;
/// Callers bound their own requests; one that waited here could not be cancelled.
constexpr unsigned max_connections = 4096;

thread_local CURL* current_handle = nullptr;

/// The SDK's own notices cancellation only when bytes move.
class CancellableHttp final : public Aws::Http::CurlHttpClient {
 public:
  using CurlHttpClient::CurlHttpClient;

 protected:
  void OverrideOptionsOnConnectionHandle(CURL* handle) const override {
    current_handle = handle;
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, &on_progress);
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, buffer_bytes);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, buffer_bytes);
  }

 private:
  static int on_progress(void* /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                         curl_off_t /*unused*/, curl_off_t /*unused*/) {
    return current_stop_token().stop_requested() ? 1 : 0;
  }
};

class HttpFactory final : public Aws::Http::HttpClientFactory {
 public:
  [[nodiscard]] std::shared_ptr<Aws::Http::HttpClient> CreateHttpClient(
      const Aws::Client::ClientConfiguration& configuration) const override {
    return std::make_shared<CancellableHttp>(configuration);
  }
  [[nodiscard]] std::shared_ptr<Aws::Http::HttpRequest> CreateHttpRequest(
      const Aws::String& uri, Aws::Http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(Aws::Http::URI(uri), method, streams);
  }
  [[nodiscard]] std::shared_ptr<Aws::Http::HttpRequest> CreateHttpRequest(
      const Aws::Http::URI& uri, Aws::Http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<Aws::Http::Standard::StandardHttpRequest>(uri, method);
    request->SetResponseStreamFactory(streams);
    return request;
  }
  void InitStaticState() override { Aws::Http::CurlHttpClient::InitGlobalState(); }
};

void start_sdk() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::SDKOptions options;
    options.httpOptions.httpClientFactory_create_fn = [] {
      return std::make_shared<HttpFactory>();
    };
    options.httpOptions.compliantRfc3986Encoding = true;
    // These serve a client that is not used here, and would read every certificate on each run.
    options.ioOptions.tlsConnectionOptions_create_fn = [] { return nullptr; };
    Aws::InitAPI(options);
  });
}

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_for(const Settings& settings) {
  using namespace Aws::Auth;
  if (settings.login == Login::anonymous)
    return std::make_shared<AnonymousAWSCredentialsProvider>();
  if (settings.login == Login::keys) {
    return std::make_shared<SimpleAWSCredentialsProvider>(settings.access_key, settings.secret_key,
                                                          settings.session_token);
  }
  std::shared_ptr<AWSCredentialsProvider> found;
  if (settings.login == Login::instance_role) {
    found = std::make_shared<InstanceProfileCredentialsProvider>();
  } else {
    // The search starts here too, but setting up its later steps takes long.
    found = std::make_shared<EnvironmentAWSCredentialsProvider>();
    if (found->GetAWSCredentials().IsEmpty()) {
      found = std::make_shared<DefaultAWSCredentialsProviderChain>();
    }
  }
  // The SDK would go on without signing.
  if (!found->GetAWSCredentials().IsEmpty()) return found;
  fail(ErrorCode::authentication,
       "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
       "AWS_PROFILE, or fs.s3a.access.key and fs.s3a.secret.key");
}

/// The SDK keeps libcurl's result only in its message: "curlCode: 7, Could not connect...".
Failure transport_failure(const std::string& message) {
  constexpr std::string_view start = "curlCode: ";
  int code = 0;
  if (message.starts_with(start)) {
    std::from_chars(message.data() + start.size(), message.data() + message.size(), code);
  }
  const std::string cause = code == 0 ? message : message.substr(message.find(',') + 2);
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
      return {.error = {ErrorCode::connection, cause}, .fault = Fault::unreached};
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return {.error = {ErrorCode::authentication,
                        cause + "; howdah.s3.ca.file names the authorities to trust"}};
    case CURLE_OPERATION_TIMEDOUT:
      return {.error = {ErrorCode::timeout, cause}, .fault = Fault::maybe_applied};
    default:
      return {.error = {ErrorCode::connection, cause}, .fault = Fault::maybe_applied};
  }
}

}  // namespace

long current_status() {
  long status = 0;
  curl_easy_getinfo(current_handle, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

Failure failure_of(int status, const std::string& name, const std::string& message) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::contains(names, name);
  };
  const auto as = [&](ErrorCode code, Fault fault = Fault::final, std::string_view mend = {}) {
    const std::string cause =
        name.empty() ? fmt::format("the server answered with status {}", status) : message;
    return Failure{.error = {code, fmt::format("{}{}", cause.empty() ? name : cause, mend), name},
                   .fault = fault};
  };
  if (status == 412 || is({"PreconditionFailed", "FileAlreadyExists"})) {
    return as(ErrorCode::changed);
  }
  if (status == 429 || status == 503 ||
      is({"SlowDown", "ServiceUnavailable", "RequestTimeout", "OperationAborted",
          "ConditionalRequestConflict"})) {
    return as(ErrorCode::unavailable, Fault::throttled);
  }
  if (status == 404 || is({"NoSuchKey"})) return as(ErrorCode::not_found);
  if (status == 401 || is({"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken",
                           "InvalidToken", "RequestTimeTooSkewed"})) {
    return as(ErrorCode::authentication);
  }
  if (status == 403 || is({"AccessDenied"})) {
    return as(ErrorCode::permission_denied, Fault::final,
              name.empty() ? "; the credentials are wrong, or do not allow this" : "");
  }
  if (status == 507 || name.contains("Quota")) return as(ErrorCode::no_space);
  if (status == 501) return as(ErrorCode::unsupported);
  if (status >= 500 || is({"InternalError"}))
    return as(ErrorCode::unavailable, Fault::maybe_applied);
  if (is({"BadDigest", "XAmzContentChecksumMismatch", "XAmzContentSHA256Mismatch"})) {
    return as(ErrorCode::corrupt, Fault::unreached);
  }
  if (is({"InvalidBucketName", "KeyTooLongError"}) || name.ends_with("InvalidObjectName")) {
    return as(ErrorCode::invalid_path);
  }
  if (status / 100 == 3 || is({"AuthorizationHeaderMalformed"})) {
    return as(ErrorCode::configuration, Fault::final, "; check the endpoint and the region");
  }
  return as(ErrorCode::io);
}

Client::Client(Settings settings) : settings_(std::move(settings)) {
  start_sdk();
  credentials_ = credentials_for(settings_);
  connect_to(settings_.region.empty() && !settings_.use_environment ? "us-east-1"
                                                                    : settings_.region);
}

std::shared_ptr<Aws::S3::S3Client> Client::current() {
  const std::scoped_lock lock(mutex_);
  return client_;
}

void Client::connect_to(const std::string& region) {
  Aws::S3::S3ClientConfiguration options({.shouldDisableIMDS = true});
  if (!region.empty()) options.region = region;
  options.endpointOverride = settings_.endpoint;
  if (settings_.endpoint.empty() && !settings_.use_environment) {
    // Left empty, it would be taken from the environment.
    options.endpointOverride = fmt::format("https://s3.{}.amazonaws.com{}", region,
                                           region.starts_with("cn-") ? ".cn" : "");
  }
  options.useVirtualAddressing = !settings_.path_style;
  options.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0, 0);
  options.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
  options.maxConnections = max_connections;
  options.connectTimeoutMs = settings_.connect_timeout.count();
  options.requestTimeoutMs = settings_.timeout.count();
  options.caFile = settings_.ca_file;
  options.allowSystemProxy = settings_.use_environment;
  options.proxyHost = settings_.proxy_host;
  options.proxyPort = settings_.proxy_port;
  options.disableExpectHeader = true;
  options.payloadSigningPolicy = Aws::Client::AWSAuthV4Signer::PayloadSigningPolicy::Never;
  // Checksums are put in a header by the caller: not every server reads the SDK's trailers.
  options.checksumConfig.requestChecksumCalculation =
      Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  options.checksumConfig.responseChecksumValidation =
      Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  region_ = options.region;
  client_ = std::make_shared<Aws::S3::S3Client>(credentials_, nullptr, options);
}

Failure Client::examine(const Aws::S3::S3Error& error) {
  if (error.GetErrorType() == Aws::S3::S3Errors::NETWORK_CONNECTION ||
      error.GetErrorType() ==
          static_cast<Aws::S3::S3Errors>(Aws::Client::CoreErrors::USER_CANCELLED)) {
    if (!current_stop_token().stop_requested()) return transport_failure(error.GetMessage());
    return {.error = {ErrorCode::cancelled, "cancelled"}, .fault = Fault::maybe_applied};
  }
  const int status = static_cast<int>(error.GetResponseCode());
  if (status < 0) return {.error = {ErrorCode::configuration, error.GetMessage()}};
  Failure failure = failure_of(status, error.GetExceptionName(), error.GetMessage());
  // A success that could not be read, or that an error overtook.
  if (status / 100 == 2 && failure.error.code() == ErrorCode::io) {
    failure.fault = Fault::maybe_applied;
  }
  const auto& headers = error.GetResponseHeaders();
  if (const auto pause = headers.find("retry-after"); pause != headers.end()) {
    int seconds = 0;
    std::from_chars(pause->second.data(), pause->second.data() + pause->second.size(), seconds);
    failure.retry_after = std::chrono::seconds(seconds);
  }
  const auto region = headers.find("x-amz-bucket-region");
  if (region != headers.end() && (status == 301 || status == 307 || status == 400) &&
      region->second.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") ==
          std::string::npos) {
    const std::scoped_lock lock(mutex_);
    if (region->second != region_) connect_to(region->second);
    failure.fault = Fault::unreached;
  }
  return failure;
}

}  // namespace howdah::s3
