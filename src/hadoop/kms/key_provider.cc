#include "hadoop/kms/key_provider.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace howdah::hadoop {
namespace {

[[noreturn]] void fail_malformed(std::string_view uri) {
  fail(ErrorCode::configuration,
       "the key provider {} is not of the form kms://https@HOST[;HOST...]:PORT/kms", uri);
}

std::string service_of(net::Endpoint server, bool by_address) {
  if (by_address) {
    const auto found =
        attempt([&] { return net::resolve(server, Clock::now() + std::chrono::seconds(20)); });
    if (found) server.host = found->front().host();
  }
  return to_lower(server.text());
}

}  // namespace

KeyProvider KeyProvider::parse(std::string_view uri) {
  if (!uri.starts_with(kms_scheme)) {
    fail(ErrorCode::unsupported,
         "the key provider is {}, and howdah works only with a KMS (kms://)", uri);
  }
  uri = uri.substr(0, uri.find('#'));
  const std::string_view rest = uri.substr(kms_scheme.size());
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const std::size_t at = authority.find('@');
  KeyProvider provider{.uri = std::string(uri),
                       .scheme = to_lower(authority.substr(0, at)),
                       .path = std::string(rest.substr(authority.size()))};
  if (at == std::string_view::npos || (provider.scheme != "http" && provider.scheme != "https")) {
    fail_malformed(uri);
  }
  if (provider.path.ends_with('/')) provider.path.pop_back();

  const std::vector<std::string_view> hosts = split(authority.substr(at + 1), ';');
  if (hosts.empty()) fail_malformed(uri);
  // The port stands after the last host, and counts for all.
  const auto last = net::parse_endpoint(hosts.back(), provider.scheme == "http" ? 80 : 443);
  if (!last) fail_malformed(uri);
  for (const std::string_view host : hosts) {
    auto server = net::parse_endpoint(host, last->port);
    if (!server || server->host.empty()) fail_malformed(uri);
    provider.servers.push_back(*std::move(server));
  }
  return provider;
}

std::string KeyProvider::url_of(const net::Endpoint& server) const {
  return fmt::format("{}://{}{}", scheme, server.text(), path);
}

std::string KeyProvider::token_alias(bool by_address) const {
  return service_of(servers.front(), by_address);
}

bool KeyProvider::recognises(const Token& token) const {
  if (token.kind != kms_token_kind) return false;
  if (token.service == uri) return true;
  // A token from an older client names the one server that gave it.
  return std::ranges::any_of(servers, [&](const net::Endpoint& server) {
    if (token.service.starts_with(kms_scheme)) {
      return token.service == fmt::format("kms://{}@{}{}", scheme, server.text(), path);
    }
    return token.service == service_of(server, false) || token.service == service_of(server, true);
  });
}

}  // namespace howdah::hadoop
