#include "net/endpoint.h"

#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/detached.h"
#include "base/number_in.h"

namespace howdah::net {
namespace {

Result<std::vector<Address>> look_up(const Endpoint& endpoint, int flags) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int status =
      ::getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first);
  if (status != 0) {
    return std::unexpected(make_error(ErrorCode::connection, "cannot resolve {} ({})",
                                      endpoint.host, ::gai_strerror(status)));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  std::vector<Address> addresses;
  for (const addrinfo* info = first; info != nullptr; info = info->ai_next) {
    Address& address = addresses.emplace_back();
    std::memcpy(&address.storage, info->ai_addr, info->ai_addrlen);
    address.length = info->ai_addrlen;
  }
  std::ranges::stable_partition(addresses,
                                [](const Address& a) { return a.storage.ss_family == AF_INET; });
  return addresses;
}

std::string name_of(const Address& address, int flags) {
  std::array<char, NI_MAXHOST> name{};
  ::getnameinfo(address.get(), address.length, name.data(), name.size(), nullptr, 0, flags);
  return name.data();
}

}  // namespace

std::string Endpoint::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::optional<Endpoint> parse_endpoint(std::string_view text, std::uint16_t default_port) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = text.find(bracketed ? ']' : ':');
  if (bracketed && end == std::string_view::npos) return std::nullopt;
  Endpoint endpoint{.host = std::string(bracketed ? text.substr(1, end - 1) : text.substr(0, end)),
                    .port = default_port};
  if (endpoint.host.empty()) return std::nullopt;
  const std::string_view rest = text.substr(endpoint.host.size() + (bracketed ? 2 : 0));
  if (rest.empty()) return endpoint;
  const auto port = number_in<std::uint16_t>(rest.substr(1));
  if (!rest.starts_with(':') || !port) return std::nullopt;
  endpoint.port = *port;
  return endpoint;
}

std::string Address::host() const { return name_of(*this, NI_NUMERICHOST); }

std::vector<Address> resolve(const Endpoint& endpoint, Deadline deadline) {
  if (auto numeric = look_up(endpoint, AI_NUMERICHOST)) return *std::move(numeric);

  return run_detached(
      deadline,
      make_error(ErrorCode::timeout, "cannot resolve {} (the name server does not answer)",
                 endpoint.host),
      [endpoint] { return unwrap(look_up(endpoint, 0)); });
}

std::string canonical_name(const std::string& host) {
  const Deadline deadline = Clock::now() + std::chrono::seconds(20);
  const auto found = attempt([&] {
    return run_detached(
        deadline, {ErrorCode::timeout, ""},
        [address = resolve({.host = host}, deadline).front()] { return name_of(address, 0); });
  });
  throw_if_cancelled();
  return found && !found->empty() ? *found : host;
}

std::string own_host_name() {
  std::array<char, NI_MAXHOST> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace howdah::net
