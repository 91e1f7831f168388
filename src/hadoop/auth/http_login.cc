#include "hadoop/auth/http_login.h"

#include "base/text.h"
#include "hadoop/auth/gssapi.h"
#include "hadoop/auth/tickets.h"
#include "net/url.h"

namespace howdah::hadoop {
namespace {

using net::HttpRequest;
using net::HttpResponse;

constexpr int first_error = 400;
constexpr int unauthorized = 401;
constexpr int forbidden = 403;

/// Adds the first token of the context that it gives.
GssContext start_spnego(const Identity& identity, const std::string& host, HttpRequest& request) {
  const auto& login = identity.kerberos;
  if (!login) {
    fail(ErrorCode::authentication,
         "it is secured with Kerberos, and this configuration is not; give the cluster's own with "
         "--conf or HADOOP_CONF_DIR");
  }
  if (const auto tickets = attempt([&] { return login->tickets(); }); !tickets) {
    throw tickets.error().about("there is no token for it (`howdah token get` fetches one)");
  }
  GssContext context(*login, fmt::format("HTTP/{}@{}", host, realm_of_host(host)));
  request.headers.push_back(
      {.name = "Authorization", .value = "Negotiate " + encode_base64(context.first_token())});
  return context;
}

}  // namespace

bool wants_login(const HttpResponse& response) {
  // A server's own refusals name an exception; those of the filter do not.
  return response.status == unauthorized ||
         (response.status == forbidden && !response.body.contains(R"("RemoteException")"));
}

Error with_trust_mend(const Error& error) {
  if (error.code() != ErrorCode::authentication) return error;
  return make_error(
      ErrorCode::authentication,
      "{}; howdah cannot read Java's trust store, so export its authorities as PEM "
      "(keytool -list -rfc) and name that file in howdah.tls.ca.file or SSL_CERT_FILE",
      error.message());
}

HttpLogin::HttpLogin(const Identity& identity, std::string_view host, bool may_fall_back)
    : identity_(identity),
      host_(to_lower(host)),
      may_fall_back_(may_fall_back),
      by_name_(!identity.kerberos) {}

HttpResponse HttpLogin::send(const HttpRequest& request, const Send& send) {
  if (HttpRequest known = with_name(request); add_cookie(known)) {
    HttpResponse response = send(known);
    if (!wants_login(response)) return response;
  }
  HttpResponse response = log_in(request, send);
  const std::string_view given = response.header("set-cookie", "hadoop.auth=").value_or("");
  const std::scoped_lock lock(mutex_);
  cookie_ = given.substr(0, given.find(';'));
  return response;
}

void HttpLogin::require_challenge(const HttpRequest& probe, const Send& send) {
  if (by_name_ || was_challenged_) return;
  constexpr int ok = 200;
  if (this->send(probe, send).status == ok && !was_challenged_) fall_back();
}

void HttpLogin::authorize(HttpRequest& request) {
  if (!add_cookie(request) && !by_name_) start_spnego(identity_, host_, request);
}

/// A NameNode reads the name from each request, whatever the cookie says.
HttpRequest HttpLogin::with_name(HttpRequest request) const {
  if (by_name_) net::add_parameter(request.url, "user.name", identity_.user);
  return request;
}

bool HttpLogin::add_cookie(HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  if (cookie_.empty()) return false;
  request.headers.push_back({.name = "Cookie", .value = "hadoop.auth=" + cookie_});
  return true;
}

HttpResponse HttpLogin::log_in(const HttpRequest& request, const Send& send) {
  const bool was_named = by_name_;
  HttpResponse response = send(with_name(request));
  if (!wants_login(response)) return response;
  if (response.header("www-authenticate", "Negotiate")) return negotiate(request, send);
  if (was_named || was_challenged_) return response;
  fall_back();
  return send(with_name(request));
}

HttpResponse HttpLogin::negotiate(HttpRequest request, const Send& send) {
  GssContext context = start_spnego(identity_, host_, request);
  was_challenged_ = true;
  HttpResponse response = send(request);
  if (response.status >= first_error) return response;
  const std::string proof =
      decode_base64(response.header("www-authenticate", "Negotiate").value_or("")).value_or("");
  if (!proof.empty()) context.step(proof);
  if (context.is_established()) return response;
  fail(ErrorCode::authentication, "it did not prove that it is HTTP/{}", host_);
}

void HttpLogin::fall_back() {
  if (!may_fall_back_) {
    fail(ErrorCode::authentication,
         "it does not offer Kerberos; if that is right, set "
         "ipc.client.fallback-to-simple-auth-allowed");
  }
  by_name_ = true;
}

}  // namespace howdah::hadoop
