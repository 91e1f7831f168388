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

/// The bucket's region, if the response says that the request went to another.
std::optional<std::string_view> region_named(const net::HttpResponse& head) {
  if (head.status != 301 && head.status != 307 && head.status != 400) return std::nullopt;
  const auto region = head.header("x-amz-bucket-region").value_or("");
  const bool is_name =
      !region.empty() &&
      region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
  return is_name ? std::optional(region) : std::nullopt;
}

}  // namespace

Client::Client(Settings settings)
    : settings_(std::move(settings)), transport_(net::make_http_client(settings_.http)) {
  if (settings_.login == Login::environment || settings_.login == Login::instance_role) {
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
  cloud::Response response = exchange(signer()->sign(std::move(request), credentials()), body);
  if (response.head().status / 100 == 2) return response;
  object::Failure failure = refusal_of(response);
  if (const auto region = region_named(response.head())) {
    move_to(std::string(*region));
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
  if (!source_) return settings_.login == Login::keys ? settings_.keys : Credentials();
  Credentials found = unwrap(source_->current());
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

void Client::move_to(const std::string& region) {
  const std::scoped_lock lock(mutex_);
  if (region == signer_->address().region) return;
  signer_ = std::make_shared<Signer>(locate(settings_, region));
}

}  // namespace howdah::s3
