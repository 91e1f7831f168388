#include "store/s3/signer.h"

#include <algorithm>
#include <utility>

#include "base/hex.h"
#include "base/text.h"
#include "base/time.h"
#include "hadoop/auth/crypto.h"
#include "net/url.h"

namespace howdah::s3 {
namespace {

using hadoop::hmac_sha256;
using hadoop::sha256;

/// Such as 20270102T071100Z.
std::string signing_time() {
  std::string time = iso_time(current_time());
  time.resize(time.find('.'));
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  return time + 'Z';
}

/// With no blank at either end, and none after another.
std::string squeezed(std::string_view value) {
  std::string text(trim(value));
  std::ranges::replace(text, '\t', ' ');
  const auto surplus =
      std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; });
  text.erase(surplus.begin(), surplus.end());
  return text;
}

std::string query_of(const Fields& fields) {
  std::string query;
  for (const auto& [name, value] : fields) net::add_parameter(query, name, value);
  return query.erase(0, 1);
}

}  // namespace

Signer::Signer(Address address) : address_(std::move(address)) {
  std::string& url = address_.url;
  while (url.ends_with('/')) url.pop_back();
  if (!net::origin_of(url)) fail(ErrorCode::configuration, "the endpoint is no HTTP address");
  const std::size_t host_start = url.find("://") + 3;
  path_start_ = std::min(url.find('/', host_start), url.size());
  host_ = url.substr(host_start, path_start_ - host_start);
}

net::HttpRequest Signer::sign(Request request, const Credentials& credentials) {
  net::HttpRequest made{.method = std::string(request.method), .url = address_.url};
  if (!request.key.empty() || path_start_ == made.url.size()) made.url += '/';
  made.url += net::percent_encode(request.key, "/");
  const std::string query = query_of(request.query);
  Fields& headers = request.headers;
  headers["host"] = host_;
  if (!credentials.access_key.empty()) {
    const std::string& time = headers["x-amz-date"] = signing_time();
    // TLS protects the body at a fraction of the cost.
    const std::string& content = headers["x-amz-content-sha256"] =
        made.url.starts_with("https:") ? "UNSIGNED-PAYLOAD" : encode_hex(sha256(request.body));
    if (!credentials.session_token.empty()) {
      headers["x-amz-security-token"] = credentials.session_token;
    }
    std::string canonical = fmt::format("{}\n{}\n{}\n", made.method,
                                        std::string_view(made.url).substr(path_start_), query);
    std::string names;
    for (const auto& [name, value] : headers) {
      canonical.append(name).append(":").append(squeezed(value)).append("\n");
      names.append(names.empty() ? "" : ";").append(name);
    }
    canonical.append("\n").append(names).append("\n").append(content);
    const std::string scope =
        fmt::format("{:.8}/{}/{}/aws4_request", time, address_.region, address_.service);
    const std::string signature = hmac_sha256(
        key_for(scope, credentials.secret_key),
        fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, encode_hex(sha256(canonical))));
    headers["authorization"] =
        fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                    credentials.access_key, scope, names, encode_hex(signature));
  }
  if (!query.empty()) made.url.append("?").append(query);
  headers["user-agent"] = "howdah";
  made.headers.reserve(headers.size());
  for (auto& [name, value] : headers) made.headers.push_back({name, std::move(value)});
  return made;
}

std::string Signer::key_for(const std::string& scope, const std::string& secret) {
  const std::scoped_lock lock(mutex_);
  if (scope != key_scope_ || secret != key_secret_) {
    std::string key = "AWS4" + secret;
    for (const std::string_view part : split(scope, '/')) key = hmac_sha256(key, part);
    key_ = std::move(key);
    key_scope_ = scope;
    key_secret_ = secret;
  }
  return key_;
}

}  // namespace howdah::s3
