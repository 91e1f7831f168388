#include "store/s3/client.h"

#include <utility>

#include "store/s3/replies.h"

namespace howdah::s3 {
namespace {

/// Loading the SDK takes longer than many a job, so it is left out where it has nothing to decide.
Address locate(const Settings& settings, const std::string& region) {
  if (settings.endpoint.empty() || !settings.path_style || region.empty()) {
    return unwrap(load_module<Module>().locate(settings, region));
  }
  const std::string_view slash = settings.endpoint.ends_with('/') ? "" : "/";
  return {.url = fmt::format("{}{}{}", settings.endpoint, slash, settings.bucket),
          .region = region};
}

bool is_searched_for(Login login) {
  return login == Login::environment || login == Login::instance_role;
}

}  // namespace

Client::Client(Settings settings)
    : settings_(std::move(settings)), transport_(net::make_http_client(settings_.http)) {
  if (is_searched_for(settings_.login)) {
    source_ = unwrap(load_module<Module>().find_credentials(settings_.login));
    credentials();
  }
  signer_ = std::make_shared<Signer>(locate(settings_, settings_.region));
}

bool Client::is_at_amazon() {
  const std::string host = signer()->host();
  return host.ends_with(".amazonaws.com") || host.ends_with(".amazonaws.com.cn");
}

cloud::Response Client::send(Request request) {
  const std::string_view body = request.body;
  const std::shared_ptr<Signer> used = signer();
  const Credentials keys = credentials();
  cloud::Response response = exchange(used->sign(std::move(request), keys), body);
  if (response.head().status / 100 == 2) return response;
  auto [failure, region] = refusal_of(response);
  const std::string& name = failure.error.remote_type();
  // The refusal of a HEAD has no body, so it may be either of these.
  const bool is_bare = response.head().status == 400 && name.empty();
  const bool is_astray = is_bare || failure.error.code() == ErrorCode::configuration ||
                         (response.head().status == 400 && !region.empty());
  const bool is_stale = is_bare || name == "ExpiredToken" || name == "TokenRefreshRequired";
  if ((is_astray && follow_region(region, *used, keys)) || (is_stale && renew(keys))) {
    failure.fault = object::Fault::unreached;
  }
  throw cloud::Failed(std::move(failure));
}

cloud::Response Client::exchange(net::HttpRequest request, std::string_view body) {
  try {
    return transport_.send(std::move(request),
                           {.length = body.size(), .next = [body] { return body; }});
  } catch (const cloud::Failed& failed) {
    const Error& error = failed.failure().error;
    if (error.code() != ErrorCode::authentication) throw;
    fail(error.code(), "{}; howdah.s3.ca.file names the authorities to trust", error.message());
  }
}

Credentials Client::credentials() {
  if (settings_.login == Login::keys) return settings_.keys;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<CredentialSource> source = source_;
  lock.unlock();
  if (!source) return {};
  Credentials found = unwrap(source->current());
  if (!found.access_key.empty()) return found;
  throw_if_cancelled();
  fail(ErrorCode::authentication,
       "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
       "AWS_PROFILE, or fs.s3a.access.key and fs.s3a.secret.key");
}

std::shared_ptr<Signer> Client::signer() {
  const std::scoped_lock lock(mutex_);
  return signer_;
}

bool Client::follow_region(std::string named, Signer& used, const Credentials& keys) {
  if (named.empty()) {
    // Amazon names it in every answer about the bucket itself, a refusal too.
    named = guarded([&] {
              cloud::Response response = exchange(used.sign({.method = "HEAD"}, keys), {});
              return refusal_of(response).region;
            }).value_or("");
  }
  if (named.empty() || named == used.address().region) return false;
  const std::scoped_lock lock(mutex_);
  if (named != signer_->address().region) {
    signer_ = std::make_shared<Signer>(locate(settings_, named));
  }
  return true;
}

// The SDK reads a profile's file only every five minutes, though another program may renew it.
bool Client::renew(const Credentials& refused) {
  if (!is_searched_for(settings_.login) || refused.session_token.empty()) return false;
  if (credentials().session_token != refused.session_token) return true;
  std::shared_ptr<CredentialSource> fresh =
      unwrap(load_module<Module>().find_credentials(settings_.login));
  const Credentials found = unwrap(fresh->current());
  if (found.access_key.empty() || found.session_token == refused.session_token) return false;
  const std::scoped_lock lock(mutex_);
  source_ = std::move(fresh);
  return true;
}

}  // namespace howdah::s3
