#include "store/gcs/module/rest_client.h"

#include <google/cloud/credentials.h>
#include <google/cloud/internal/oauth2_authorized_user_credentials.h>
#include <google/cloud/internal/oauth2_compute_engine_credentials.h>
#include <google/cloud/internal/oauth2_decorate_credentials.h>
#include <google/cloud/internal/oauth2_service_account_credentials.h>
#include <google/cloud/internal/unified_rest_credentials.h>

#include "base/message.h"
#include "base/text.h"
#include "net/url.h"
#include "store/cloud/transport.h"

namespace howdah::gcs {
namespace {

namespace oauth = google::cloud::oauth2_internal;
namespace rest = google::cloud::rest_internal;
using google::cloud::Options;
using google::cloud::StatusOr;
using Pieces = std::vector<absl::Span<const char>>;
using Answer = StatusOr<std::unique_ptr<rest::RestResponse>>;

std::multimap<std::string, std::string> headers_of(const cloud::Response& response) {
  std::multimap<std::string, std::string> headers;
  for (const auto& [name, value] : response.head().headers) headers.emplace(name, value);
  return headers;
}

class Payload final : public rest::HttpPayload {
 public:
  explicit Payload(cloud::Response response) : response_(std::move(response)) {}

  [[nodiscard]] bool HasUnreadData() const override { return !response_.at_end(); }
  StatusOr<std::size_t> Read(absl::Span<char> buffer) override {
    return response_.read({buffer.data(), buffer.size()});
  }

 private:
  cloud::Response response_;
};

class Response final : public rest::RestResponse {
 public:
  explicit Response(cloud::Response response)
      : status_(response.head().status),
        headers_(headers_of(response)),
        payload_(std::make_unique<Payload>(std::move(response))) {}

  [[nodiscard]] rest::HttpStatusCode StatusCode() const override {
    return static_cast<rest::HttpStatusCode>(status_);
  }
  [[nodiscard]] std::multimap<std::string, std::string> Headers() const override {
    return headers_;
  }
  std::unique_ptr<rest::HttpPayload> ExtractPayload() && override { return std::move(payload_); }

 private:
  int status_;
  std::multimap<std::string, std::string> headers_;
  std::unique_ptr<rest::HttpPayload> payload_;
};

/// Turns the SDK's requests into ours.
class Client : public rest::RestClient {
 public:
  Answer Delete(rest::RestContext& /*unused*/, const rest::RestRequest& request) override {
    return ask("DELETE", request, {});
  }
  Answer Get(rest::RestContext& /*unused*/, const rest::RestRequest& request) override {
    return ask("GET", request, {});
  }
  Answer Patch(rest::RestContext& /*unused*/, const rest::RestRequest& request,
               const Pieces& body) override {
    return ask("PATCH", request, body);
  }
  Answer Put(rest::RestContext& /*unused*/, const rest::RestRequest& request,
             const Pieces& body) override {
    return ask("PUT", request, body);
  }
  Answer Post(rest::RestContext& /*unused*/, const rest::RestRequest& request,
              const Pieces& body) override {
    return ask("POST", request, body);
  }
  Answer Post(rest::RestContext& /*unused*/, const rest::RestRequest& request,
              const std::vector<std::pair<std::string, std::string>>& fields) override {
    std::string form;
    for (const auto& [name, value] : fields) net::add_parameter(form, name, value);
    rest::RestRequest typed = request;
    if (typed.GetHeader("content-type").empty()) {
      typed.AddHeader("content-type", "application/x-www-form-urlencoded");
    }
    return ask("POST", typed, {absl::MakeConstSpan(form).subspan(form.starts_with('&') ? 1 : 0)});
  }

 private:
  virtual cloud::Response send(net::HttpRequest request, const cloud::Body& body) = 0;

  Answer ask(std::string method, const rest::RestRequest& request, const Pieces& pieces) {
    net::HttpRequest ours{.method = std::move(method), .url = request.path()};
    for (const auto& [name, value] : request.parameters()) {
      if (value.empty()) continue;
      ours.url += fmt::format("{}{}={}", ours.url.contains('?') ? '&' : '?', name,
                              net::percent_encode(value));
    }
    for (const auto& [name, values] : request.headers()) {
      for (const std::string& value : values) ours.headers.push_back({name, value});
    }
    auto piece = pieces.begin();
    cloud::Body body{.next = [&]() -> std::string_view {
      while (piece->empty()) ++piece;
      const absl::Span<const char> bytes = *piece++;
      return {bytes.data(), bytes.size()};
    }};
    for (const auto& each : pieces) body.length += each.size();
    return {std::make_unique<Response>(send(std::move(ours), body))};
  }
};

/// Its requests name whole URLs.
class TokenClient final : public Client {
 public:
  explicit TokenClient(std::shared_ptr<cloud::Transport> transport)
      : transport_(std::move(transport)) {}

 private:
  cloud::Response send(net::HttpRequest request, const cloud::Body& body) override {
    return transport_->send_for_token(std::move(request), body);
  }

  std::shared_ptr<cloud::Transport> transport_;
};

template <class Info>
Info parsed(StatusOr<Info> info, const Login& login) {
  if (!info) fail(ErrorCode::configuration, "{}", info.status().message());
  if (!login.token_server.empty()) info->token_uri = login.token_server;
  return *std::move(info);
}

std::shared_ptr<oauth::Credentials> make_credentials(const Login& login,
                                                     const oauth::HttpClientFactory& clients) {
  if (login.kind == Login::Kind::machine) {
    return std::make_shared<oauth::ComputeEngineCredentials>(Options(), clients);
  }
  const std::string text(without_bom(login.document));
  Message document;
  const std::string type(
      attempt([&] { document.parse(text); }) ? document.header("type").value_or("") : "");
  if (type == "service_account") {
    auto info = parsed(oauth::ParseServiceAccountCredentials(text, login.source), login);
    info.enable_self_signed_jwt = false;  // As Hadoop's connector, which the same rules admit.
    return std::make_shared<oauth::ServiceAccountCredentials>(info, Options(), clients);
  }
  if (type == "authorized_user") {
    auto info = parsed(oauth::ParseAuthorizedUserCredentials(text, login.source), login);
    return std::make_shared<oauth::AuthorizedUserCredentials>(info, Options(), clients);
  }
  if (type == "external_account") {
    return rest::MapCredentials(*google::cloud::MakeExternalAccountCredentials(text), clients);
  }
  fail(ErrorCode::configuration,
       "{}: is not Google's JSON for a service_account, authorized_user or external_account",
       login.source);
}

class StorageClient final : public Client {
 public:
  explicit StorageClient(const Settings& settings)
      : endpoint_(settings.endpoint),
        transport_(std::make_shared<cloud::Transport>(settings.http)) {
    if (settings.login.kind == Login::Kind::anonymous) return;
    const auto origin = net::origin_of(endpoint_);
    if (!origin || !origin->is_private()) {
      fail(ErrorCode::configuration, "fs.gs.storage.root.url must be https to be sent a token");
    }
    credentials_ = oauth::WithCaching(make_credentials(settings.login, [this](const Options&) {
      return std::make_unique<TokenClient>(transport_);
    }));
  }

 private:
  cloud::Response send(net::HttpRequest request, const cloud::Body& body) override {
    request.url = endpoint_ + "/" + request.url;
    if (credentials_) request.headers.push_back({"Authorization", "Bearer " + token()});
    cloud::Response response = transport_->send(std::move(request), body);
    const int status = response.head().status;
    if (status < 300) return response;
    Message reply;
    const std::string text = response.read_some();
    const auto cause =
        attempt([&] { reply.parse(text); }) ? reply.header("error.message") : std::nullopt;
    throw cloud::Failed(
        cloud::failure_of(status, cause ? std::string(*cause) : fmt::format("HTTP {}", status), {},
                          response.head().header("retry-after").value_or("")));
  }

  [[nodiscard]] std::string token() const {
    std::string cause = "the reply is incomplete";
    try {
      auto token = credentials_->GetToken(std::chrono::system_clock::now());
      if (token) return std::move(token->token);
      // The SDK repeats a reply that lacks a field, with the token that it may hold.
      const std::string& said = token.status().message();
      if (!said.contains("access_token") && !said.contains('{')) cause = said;
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): or it throws this.
    }
    fail(ErrorCode::authentication, "cannot get an access token: {}", cause);
  }

  std::string endpoint_;
  std::shared_ptr<cloud::Transport> transport_;
  std::shared_ptr<oauth::Credentials> credentials_;
};

}  // namespace

std::shared_ptr<rest::RestClient> make_rest_client(const Settings& settings) {
  return std::make_shared<StorageClient>(settings);
}

}  // namespace howdah::gcs
