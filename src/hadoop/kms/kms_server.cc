#include "hadoop/kms/kms_server.h"

#include "net/url.h"

namespace howdah::hadoop {
namespace {

using net::HttpRequest;
using net::HttpResponse;

constexpr int forbidden = 403;
constexpr int first_server_error = 500;

bool succeeded(const HttpResponse& response) { return response.status / 100 == 2; }

/// Empty unless the body is a JSON object.
Message json_of(const HttpResponse& response) {
  Message json;
  std::ignore = attempt([&] { json.parse(response.body, ""); });
  return json;
}

Error refusal(const HttpResponse& response, bool by_token) {
  const Message json = json_of(response);
  const std::string type(json.header("RemoteException.javaClassName").value_or(""));
  std::string text(json.header(type.empty() ? "message" : "RemoteException.message").value_or(""));
  if (text.empty()) text = fmt::format("HTTP status {}", response.status);
  const auto error = [&](ErrorCode code, std::string_view mend) {
    return Error(code, fmt::format("{}{}", text, mend), type);
  };
  if (text.contains("not allowed to impersonate") || text.contains("connection for super-user")) {
    return error(ErrorCode::authentication,
                 "; the KMS needs hadoop.kms.proxyuser.USER.hosts, and .users or .groups");
  }
  if (wants_login(response) || type.ends_with("AuthenticationException")) {
    return error(ErrorCode::authentication,
                 by_token ? "; the KMS refused its token, so get a new one with `howdah token get`"
                          : "; the KMS refused the login, and its log has the cause");
  }
  if (response.status == forbidden) {
    return error(ErrorCode::permission_denied, "; the KMS's access lists decide this");
  }
  if (response.status >= first_server_error) return error(ErrorCode::unavailable, "");
  if (!type.empty()) return error(ErrorCode::io, "");
  return error(ErrorCode::protocol, "; check that the key provider's port and path are a KMS's");
}

}  // namespace

KmsServer::KmsServer(const KeyProvider& provider, const net::Endpoint& address,
                     const KmsSettings& settings, net::HttpClient& http)
    : url_(provider.url_of(address)),
      settings_(settings),
      http_(http),
      login_(settings.identity, address.host, settings.may_fall_back) {}

Message KmsServer::call(HttpRequest request, const std::optional<Token>& token) {
  try {
    const std::string& proxy_user = settings_.identity.proxy_user;
    if (token) {
      request.headers.push_back(
          {.name = "X-Hadoop-Delegation-Token", .value = encode_token(*token)});
    } else if (!proxy_user.empty()) {
      net::add_parameter(request.url, "doAs", proxy_user);
    }
    const HttpResponse response =
        token ? send(request)
              : login_.send(request, [this](const HttpRequest& each) { return send(each); });
    if (!succeeded(response)) throw refusal(response, token.has_value());
    return json_of(response);
  } catch (const Error& error) {
    throw_if_cancelled();
    throw error.about("the KMS at " + url_);
  }
}

HttpResponse KmsServer::send(HttpRequest request) {
  request.url = fmt::format("{}/v1/{}", url_, request.url);
  request.headers.push_back({.name = "Accept", .value = "application/json"});
  request.headers.push_back({.name = "Content-Type", .value = "application/json"});
  Result<HttpResponse> response = http_.send(request);
  if (!response) throw with_trust_mend(response.error());
  return *std::move(response);
}

}  // namespace howdah::hadoop
