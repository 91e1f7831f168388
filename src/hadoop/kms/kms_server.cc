#include "hadoop/kms/kms_server.h"

#include "base/text.h"
#include "hadoop/auth/gssapi.h"
#include "net/url.h"

namespace howdah::hadoop {
namespace {

using net::HttpRequest;
using net::HttpResponse;

constexpr int unauthorized = 401;
constexpr int forbidden = 403;
constexpr int first_server_error = 500;

bool succeeded(const HttpResponse& response) { return response.status / 100 == 2; }

/// Empty unless the body is a JSON object.
Message json_of(const HttpResponse& response) {
  Message json;
  std::ignore = attempt([&] { json.parse(response.body, ""); });
  return json;
}

/// The KMS's own refusals name an exception; those of the filter in front of it do not.
bool wants_login(const HttpResponse& response) {
  return response.status == unauthorized ||
         (response.status == forbidden && !json_of(response).header("RemoteException"));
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

HttpRequest with_parameter(HttpRequest request, std::string_view name, std::string_view value) {
  request.url += fmt::format("&{}={}", name, net::percent_encode(value));
  return request;
}

}  // namespace

KmsServer::KmsServer(const KeyProvider& provider, const net::Endpoint& address,
                     const KmsSettings& settings, net::HttpClient& http)
    : url_(provider.url_of(address)),
      host_(to_lower(address.host)),
      settings_(settings),
      http_(http) {}

Message KmsServer::call(HttpRequest request, const std::optional<Token>& token) {
  try {
    const std::string& proxy_user = settings_.identity.proxy_user;
    if (!token && !proxy_user.empty()) request = with_parameter(request, "doAs", proxy_user);
    const HttpResponse response =
        token
            ? send(request, {{.name = "X-Hadoop-Delegation-Token", .value = encode_token(*token)}})
            : send_as_user(request);
    if (!succeeded(response)) throw refusal(response, token.has_value());
    return json_of(response);
  } catch (const Error& error) {
    throw_if_cancelled();
    throw error.about("the KMS at " + url_);
  }
}

HttpResponse KmsServer::send_as_user(const HttpRequest& request) {
  std::unique_lock lock(mutex_);
  const std::string cookie = cookie_;
  lock.unlock();
  if (!cookie.empty()) {
    HttpResponse response = send(request, {{.name = "Cookie", .value = "hadoop.auth=" + cookie}});
    if (!wants_login(response)) return response;
  }
  HttpResponse response = log_in(request);
  if (const auto given = response.header("set-cookie", "hadoop.auth=")) {
    lock.lock();
    cookie_ = given->substr(0, given->find(';'));
  }
  return response;
}

HttpResponse KmsServer::log_in(const HttpRequest& request) {
  const Identity& identity = settings_.identity;
  const HttpRequest by_name = with_parameter(request, "user.name", identity.user);
  HttpResponse response = send(identity.kerberos ? request : by_name);
  if (!wants_login(response)) return response;
  if (response.header("www-authenticate", "Negotiate")) return negotiate(request);
  if (!identity.kerberos) return response;
  if (!settings_.may_fall_back) {
    fail(ErrorCode::authentication,
         "it does not offer Kerberos; if that is right, set "
         "ipc.client.fallback-to-simple-auth-allowed");
  }
  return send(by_name);
}

HttpResponse KmsServer::negotiate(const HttpRequest& request) {
  const auto& login = settings_.identity.kerberos;
  if (!login) {
    fail(ErrorCode::authentication,
         "it is secured with Kerberos, and this configuration is not; give the cluster's own with "
         "--conf or HADOOP_CONF_DIR");
  }
  if (const auto tickets = attempt([&] { return login->tickets(); }); !tickets) {
    throw tickets.error().about("there is no token for it (`howdah token get` fetches one)");
  }
  GssContext context(*login, fmt::format("HTTP/{}@{}", host_, realm_of_host(host_)));
  HttpResponse response = send(
      request,
      {{.name = "Authorization", .value = "Negotiate " + encode_base64(context.first_token())}});
  if (wants_login(response) || response.status >= first_server_error) return response;
  const std::string proof =
      decode_base64(response.header("www-authenticate", "Negotiate").value_or("")).value_or("");
  if (!proof.empty()) context.step(proof);
  if (context.is_established()) return response;
  if (!succeeded(response)) throw refusal(response, false);
  fail(ErrorCode::authentication, "it did not prove that it is HTTP/{}", host_);
}

HttpResponse KmsServer::send(HttpRequest request, std::optional<net::HttpHeader> proof) {
  request.url = fmt::format("{}/v1/{}", url_, request.url);
  request.headers = {{.name = "Accept", .value = "application/json"},
                     {.name = "Content-Type", .value = "application/json"}};
  if (proof) request.headers.push_back(*std::move(proof));
  Result<HttpResponse> response = http_.send(request);
  if (failed_with(response, ErrorCode::authentication)) {
    fail(ErrorCode::authentication,
         "{}; howdah cannot read Java's trust store, so export its authorities as PEM (keytool "
         "-list -rfc) and name that file in howdah.tls.ca.file or SSL_CERT_FILE",
         response.error().message());
  }
  return unwrap(std::move(response));
}

}  // namespace howdah::hadoop
