#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/S3EndpointProvider.h>
#include <curl/curl.h>

#include <mutex>
#include <utility>

#include "store/s3/s3_module.h"

namespace howdah::s3 {
namespace {

/// For the servers that issue credentials. The SDK's own notices cancellation only when bytes move.
class CancellableHttp final : public Aws::Http::CurlHttpClient {
 public:
  using CurlHttpClient::CurlHttpClient;

 protected:
  void OverrideOptionsOnConnectionHandle(CURL* handle) const override {
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, &on_progress);
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    curl_easy_setopt(handle, CURLOPT_MAXFILESIZE, longest_reply);
  }

 private:
  static constexpr long longest_reply = 1L << 20U;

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
    // These serve a client that is not used here, and would read every certificate on each run.
    options.ioOptions.tlsConnectionOptions_create_fn = [] { return nullptr; };
    Aws::InitAPI(options);
  });
}

/// Unlike Amazon's other SDKs, this one passes over such a profile, and acts as whoever it finds
/// next.
void require_usable_profile() {
  namespace config = Aws::Config;
  const std::string name = Aws::Auth::GetConfigProfileName();
  if (name != "default" && !config::HasCachedConfigProfile(name) &&
      !config::HasCachedCredentialsProfile(name)) {
    fail(ErrorCode::configuration, "there is no AWS profile {}; check AWS_PROFILE", name);
  }
  for (const config::Profile& profile :
       {config::GetCachedConfigProfile(name), config::GetCachedCredentialsProfile(name)}) {
    if (profile.GetRoleArn().empty() || !profile.GetValue("web_identity_token_file").empty()) {
      continue;
    }
    fail(ErrorCode::unsupported,
         "the AWS profile {0} assumes a role, which is not supported; use one that has "
         "credential_process = aws configure export-credentials --profile {0}",
         name);
  }
}

class SdkCredentials final : public CredentialSource {
 public:
  explicit SdkCredentials(Login login) {
    if (login == Login::instance_role) {
      provider_ = std::make_unique<Aws::Auth::InstanceProfileCredentialsProvider>();
    } else {
      require_usable_profile();
      provider_ = std::make_unique<Aws::Auth::DefaultAWSCredentialsProviderChain>();
    }
  }

  Result<Credentials> current() override {
    return attempt([&] {
      const Aws::Auth::AWSCredentials found = provider_->GetAWSCredentials();
      return Credentials{.access_key = found.GetAWSAccessKeyId(),
                         .secret_key = found.GetAWSSecretKey(),
                         .session_token = found.GetSessionToken()};
    });
  }

 private:
  std::unique_ptr<Aws::Auth::AWSCredentialsProvider> provider_;
};

Address address_of(const Settings& settings, const std::string& region) {
  Aws::S3::S3ClientConfiguration options({.shouldDisableIMDS = true});
  if (!region.empty()) options.region = region;
  options.endpointOverride = settings.endpoint;
  if (settings.endpoint.empty() && !settings.use_environment) {
    // Left empty, it would be taken from the environment.
    options.endpointOverride = fmt::format("https://s3.{}.amazonaws.com{}", region,
                                           region.starts_with("cn-") ? ".cn" : "");
  }
  options.useVirtualAddressing = !settings.path_style;
  Aws::S3::S3Client client(std::make_shared<Aws::Auth::AnonymousAWSCredentialsProvider>(), nullptr,
                           options);
  Aws::Endpoint::EndpointParameters wanted;
  wanted.emplace_back(Aws::String("Bucket"), settings.bucket,
                      Aws::Endpoint::EndpointParameter::ParameterOrigin::OPERATION_CONTEXT);
  const auto resolved = client.accessEndpointProvider()->ResolveEndpoint(wanted);
  if (!resolved.IsSuccess()) fail(ErrorCode::configuration, "{}", resolved.GetError().GetMessage());
  Address address{.url = resolved.GetResult().GetURL(), .region = options.region};
  if (const auto& attributes = resolved.GetResult().GetAttributes()) {
    const auto& scheme = attributes->authScheme;
    if (scheme.GetSigningRegion()) address.region = *scheme.GetSigningRegion();
    if (scheme.GetSigningName()) address.service = *scheme.GetSigningName();
  }
  return address;
}

class SdkModule final : public Module {
 public:
  Result<std::unique_ptr<CredentialSource>> find_credentials(Login login) override {
    return attempt([&]() -> std::unique_ptr<CredentialSource> {
      start_sdk();
      return std::make_unique<SdkCredentials>(login);
    });
  }

  Result<Address> locate(const Settings& settings, const std::string& region) override {
    return attempt([&] {
      start_sdk();
      return address_of(settings, region);
    });
  }
};

}  // namespace
}  // namespace howdah::s3

HOWDAH_MODULE(howdah::s3::Module, howdah::s3::SdkModule)
