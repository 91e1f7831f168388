#include "store/webhdfs/oauth.h"

#include "hadoop/auth/http_login.h"
#include "store/webhdfs/json.h"

namespace howdah::webhdfs {
namespace {

struct Grant {
  std::string token;
  std::chrono::seconds lifetime;
};

Grant fetch(const OAuthSettings& settings, net::HttpClient& http) {
  constexpr int first_server_error = 500;
  constexpr std::int64_t usual_lifetime = 3600;
  const auto response = http.send(
      {.method = "POST",
       .url = settings.url,
       .headers = {{.name = "Content-Type", .value = "application/x-www-form-urlencoded"}},
       .body = settings.form});
  if (!response) throw hadoop::with_trust_mend(response.error());
  const Json reply = Json::parse(response->body);
  if (!reply["access_token"]) {
    // Its description is not shown: it may repeat a secret.
    fail(response->status >= first_server_error ? ErrorCode::connection : ErrorCode::authentication,
         "it gave no token (HTTP status {} {}); check the client id and its secret",
         response->status, reply["error"].text_or_empty());
  }
  const std::int64_t lifetime = reply["expires_in"] ? reply["expires_in"].number() : usual_lifetime;
  return {.token = reply["access_token"].text(),
          .lifetime = std::chrono::seconds(std::clamp<std::int64_t>(lifetime, 0, usual_lifetime))};
}

}  // namespace

std::string AccessToken::header(std::string_view refused) {
  std::unique_lock lock(mutex_);
  wait(fetched_, lock, [this] { return !is_fetching_; });
  if (header_ != refused && !header_.empty() && Clock::now() < stale_) return header_;
  is_fetching_ = true;
  lock.unlock();
  const Result<Grant> grant = attempt([this] { return fetch(settings_, http_); });
  lock.lock();
  is_fetching_ = false;
  fetched_.notify_all();
  if (!grant) throw grant.error().about("the OAuth server");
  stale_ = Clock::now() + (grant->lifetime * 3 / 4);
  return header_ = "Bearer " + grant->token;
}

}  // namespace howdah::webhdfs
