#include "net/endpoint.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <memory>
#include <thread>

#include "base/error.h"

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
  const char* const last = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + 1, last, endpoint.port);
  if (!rest.starts_with(':') || error != std::errc() || stop != last) return std::nullopt;
  return endpoint;
}

std::string Address::host() const {
  std::array<char, NI_MAXHOST> name{};
  ::getnameinfo(get(), length, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
  return name.data();
}

std::vector<Address> resolve(const Endpoint& endpoint, Deadline deadline) {
  if (auto numeric = look_up(endpoint, AI_NUMERICHOST)) return *std::move(numeric);

  // getaddrinfo can be neither timed out nor cancelled, so it runs where it can be left behind.
  struct Lookup {
    std::mutex mutex;
    std::condition_variable_any done;
    std::optional<Result<std::vector<Address>>> result;
  };
  const auto lookup = std::make_shared<Lookup>();
  std::thread([lookup, endpoint] {
    auto result = look_up(endpoint, 0);
    const std::scoped_lock lock(lookup->mutex);
    lookup->result = std::move(result);
    lookup->done.notify_all();
  }).detach();
  std::unique_lock lock(lookup->mutex);
  wait_until(lookup->done, lock, deadline, [&] { return lookup->result.has_value(); });
  if (!lookup->result) {
    fail(ErrorCode::timeout, "cannot resolve {} (the name server does not answer)", endpoint.host);
  }
  return unwrap(*std::move(lookup->result));
}

}  // namespace howdah::net
