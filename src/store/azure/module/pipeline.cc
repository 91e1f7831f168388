#include "store/azure/module/pipeline.h"

#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <azure/identity/workload_identity_credential.hpp>
#include <charconv>

#include "base/message.h"
#include "net/url.h"

namespace howdah::azure {
namespace {

namespace credentials = Azure::Core::Credentials;
namespace http = Azure::Core::Http;
using Azure::Core::Context;

std::int64_t number_or(std::optional<std::string_view> text, std::int64_t fallback) {
  if (text) std::from_chars(text->begin(), text->end(), fallback);
  return fallback;
}

class ResponseBody final : public Azure::Core::IO::BodyStream {
 public:
  explicit ResponseBody(cloud::Response response) : response_(std::move(response)) {}

  [[nodiscard]] std::int64_t Length() const override {
    return number_or(response_.head().header("content-length"), -1);
  }

 private:
  std::size_t OnRead(std::uint8_t* buffer, std::size_t count, const Context& /*unused*/) override {
    return response_.read({reinterpret_cast<char*>(buffer), count});
  }

  cloud::Response response_;
};

/// Why this thread's last request for a token failed. The SDK keeps only the text.
std::optional<cloud::Failed>& token_failure() {
  thread_local std::optional<cloud::Failed> failure;
  return failure;
}

class SdkTransport final : public http::HttpTransport {
 public:
  SdkTransport(std::shared_ptr<cloud::Transport> transport, bool for_tokens)
      : transport_(std::move(transport)), for_tokens_(for_tokens) {}

  std::unique_ptr<http::RawResponse> Send(http::Request& request, const Context& context) override {
    net::HttpRequest sent{.method = request.GetMethod().ToString(),
                          .url = request.GetUrl().GetAbsoluteUrl()};
    for (const auto& [name, value] : request.GetHeaders()) {
      if (name != "content-length") sent.headers.push_back({.name = name, .value = value});
    }
    Azure::Core::IO::BodyStream& stream = *request.GetBodyStream();
    const auto length = static_cast<std::uint64_t>(stream.Length());
    std::string buffer(std::min(length, std::uint64_t{256} << 10U), '\0');
    const auto next = [&] {
      auto* const start = reinterpret_cast<std::uint8_t*>(buffer.data());
      return std::string_view(buffer.data(), stream.Read(start, buffer.size(), context));
    };
    cloud::Response response = send(std::move(sent), {.length = length, .next = next});

    const auto status = static_cast<http::HttpStatusCode>(response.head().status);
    auto raw = std::make_unique<http::RawResponse>(1, 1, status, "");
    // The SDK would parse the body that a refused HEAD describes and lacks.
    const bool untyped =
        request.GetMethod() == http::HttpMethod::Head && response.head().status >= 300;
    for (const auto& [name, value] : response.head().headers) {
      if (!untyped || name != "content-type") raw->SetHeader(name, value);
    }
    raw->SetBodyStream(std::make_unique<ResponseBody>(std::move(response)));
    return raw;
  }

 private:
  cloud::Response send(net::HttpRequest request, const cloud::Body& body) {
    if (!for_tokens_) return transport_->send(std::move(request), body);
    try {
      return transport_->send_for_token(std::move(request), body);
    } catch (const cloud::Failed& failed) {
      token_failure() = failed;
      throw;
    }
  }

  std::shared_ptr<cloud::Transport> transport_;
  bool for_tokens_;
};

/// One of the SDK's credentials, whose failures keep their kind.
class SdkTokens final : public credentials::TokenCredential {
 public:
  explicit SdkTokens(std::unique_ptr<TokenCredential> source)
      : TokenCredential("howdah"), source_(std::move(source)) {}

  [[nodiscard]] credentials::AccessToken GetToken(const credentials::TokenRequestContext& wanted,
                                                  const Context& context) const override {
    token_failure().reset();
    try {
      return source_->GetToken(wanted, context);
    } catch (const credentials::AuthenticationException& error) {
      if (const auto& failed = token_failure()) throw cloud::Failed(*failed);
      throw_if_cancelled();
      const std::string_view cause = error.what();
      fail(ErrorCode::authentication, "cannot get an access token: {}",
           cause.substr(0, cause.find('\n')));
    }
  }

 private:
  std::unique_ptr<TokenCredential> source_;
};

/// A managed identity at an address from the settings, which the SDK has no option for.
class TokensAtEndpoint final : public credentials::TokenCredential {
 public:
  TokensAtEndpoint(const Login& login, std::shared_ptr<cloud::Transport> transport)
      : TokenCredential("howdah"),
        url_(login.token_server + "?api-version=2018-02-01"),
        transport_(std::move(transport)) {
    net::add_parameter(url_, "resource", "https://storage.azure.com/");
    if (!login.client_id.empty()) net::add_parameter(url_, "client_id", login.client_id);
  }

  [[nodiscard]] credentials::AccessToken GetToken(const credentials::TokenRequestContext& /*scope*/,
                                                  const Context& /*unused*/) const override {
    const net::HttpRequest request{.url = url_, .headers = {{.name = "Metadata", .value = "true"}}};
    const std::string body = transport_->send_for_token(request, {}).read_some();
    Message reply;
    const auto token =
        attempt([&] { reply.parse(body); }) ? reply.header("access_token") : std::nullopt;
    if (!token) fail(ErrorCode::authentication, "the managed identity's endpoint gave no token");
    const std::chrono::seconds life(number_or(reply.header("expires_in"), 300));
    return {.Token = std::string(*token), .ExpiresOn = std::chrono::system_clock::now() + life};
  }

 private:
  std::string url_;
  std::shared_ptr<cloud::Transport> transport_;
};

template <class Options>
Options token_options(const std::shared_ptr<cloud::Transport>& transport) {
  Options options;
  options.Retry.MaxRetries = 0;
  options.Transport.Transport = std::make_shared<SdkTransport>(transport, true);
  return options;
}

std::unique_ptr<credentials::TokenCredential> sdk_credential(
    const Login& login, const std::shared_ptr<cloud::Transport>& transport) {
  namespace identity = Azure::Identity;
  if (login.kind == Login::Kind::service_principal) {
    auto options = token_options<identity::ClientSecretCredentialOptions>(transport);
    options.AuthorityHost = login.token_server;
    return std::make_unique<identity::ClientSecretCredential>(login.tenant, login.client_id,
                                                              login.secret, options);
  }
  if (login.kind == Login::Kind::workload_identity) {
    auto options = token_options<identity::WorkloadIdentityCredentialOptions>(transport);
    options.AuthorityHost = login.token_server;
    options.TenantId = login.tenant;
    options.ClientId = login.client_id;
    options.TokenFilePath = login.token_file;
    return std::make_unique<identity::WorkloadIdentityCredential>(options);
  }
  return std::make_unique<identity::ManagedIdentityCredential>(
      login.client_id, token_options<credentials::TokenCredentialOptions>(transport));
}

}  // namespace

void use_transport(Azure::Core::_internal::ClientOptions& options,
                   std::shared_ptr<cloud::Transport> transport) {
  options.Retry.MaxRetries = 0;
  options.Transport.Transport = std::make_shared<SdkTransport>(std::move(transport), false);
}

std::shared_ptr<credentials::TokenCredential> make_token_source(
    const Login& login, const std::shared_ptr<cloud::Transport>& transport) {
  if (login.kind == Login::Kind::shared_key || login.kind == Login::Kind::sas) return nullptr;
  if (login.kind == Login::Kind::managed_identity && !login.token_server.empty()) {
    return std::make_shared<TokensAtEndpoint>(login, transport);
  }
  return std::make_shared<SdkTokens>(sdk_credential(login, transport));
}

}  // namespace howdah::azure
