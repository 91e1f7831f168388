#include "hadoop/namenode/nameservice.h"

#include <algorithm>
#include <random>

#include "base/error.h"

namespace howdah::hadoop {
namespace {

constexpr std::uint16_t default_rpc_port = 8020;

net::Endpoint parse(std::string_view text, std::uint16_t default_port, std::string_view origin) {
  auto endpoint = net::parse_endpoint(text, default_port);
  if (!endpoint) fail(ErrorCode::configuration, "{}: \"{}\" is not host:port", origin, text);
  return *std::move(endpoint);
}

/// `suffix` is what the NameNode's keys end in: ".ns.nn", ".ns" or nothing.
NameNodeAddress with_web_address(const Configuration& configuration, net::Endpoint rpc,
                                 std::string_view suffix) {
  const bool tls = configuration.get("dfs.http.policy") == "HTTPS_ONLY";
  const std::string_view scheme = tls ? "https" : "http";
  const std::uint16_t default_port = tls ? 9871 : 9870;
  const std::string key = fmt::format("dfs.namenode.{}-address", scheme);
  const auto own = configuration.get(key + std::string(suffix));
  net::Endpoint web =
      net::parse_endpoint(own.value_or(configuration.get(key).value_or("")), default_port)
          .value_or(net::Endpoint{.host = rpc.host, .port = default_port});
  // A general address may be another NameNode's; only its port is a fair guess.
  if (web.host == "0.0.0.0" || !own || suffix.empty()) web.host = rpc.host;
  return {.rpc = std::move(rpc), .web = fmt::format("{}://{}", scheme, web.text())};
}

/// A setting that may be given for all nameservices or for one.
bool is_switched_on(const Configuration& configuration, std::string_view key,
                    std::string_view nameservice) {
  return configuration.get_bool(fmt::format("{}.{}", key, nameservice),
                                configuration.get_bool(key, false));
}

std::vector<NameNodeAddress> members(const Configuration& configuration,
                                     const std::string& nameservice,
                                     const std::vector<std::string>& ids) {
  const bool fan_out =
      is_switched_on(configuration, "dfs.client.failover.resolve-needed", nameservice);
  std::vector<NameNodeAddress> namenodes;
  for (const std::string& id : ids) {
    const std::string suffix = fmt::format(".{}.{}", nameservice, id);
    const std::string key = "dfs.namenode.rpc-address" + suffix;
    const auto address = configuration.get(key);
    if (!address) {
      fail(ErrorCode::configuration, "dfs.ha.namenodes.{} names {}, but {} is not set", nameservice,
           id, key);
    }
    const net::Endpoint rpc = parse(*address, default_rpc_port, key);
    if (!fan_out) {
      namenodes.push_back(with_web_address(configuration, rpc, suffix));
      continue;
    }
    for (const net::Address& one : net::resolve(rpc, Clock::now() + std::chrono::seconds(20))) {
      namenodes.push_back(
          with_web_address(configuration, {.host = one.host(), .port = rpc.port}, suffix));
    }
  }
  if (is_switched_on(configuration, "dfs.client.failover.random.order", nameservice)) {
    std::ranges::shuffle(namenodes, std::random_device());
  }
  return namenodes;
}

}  // namespace

std::vector<NameNodeAddress> find_namenodes(const Configuration& configuration,
                                            std::string_view authority) {
  const net::Endpoint named = parse(authority, default_rpc_port, "the hdfs URI");
  const std::string& name = named.host;
  if (const auto ids = configuration.get_list("dfs.ha.namenodes." + name); !ids.empty()) {
    if (named.port != default_rpc_port) {
      fail(ErrorCode::configuration, "hdfs://{}: {} is a nameservice; leave out the port",
           authority, name);
    }
    return members(configuration, name, ids);
  }
  const std::string key = "dfs.namenode.rpc-address." + name;
  if (const auto address = configuration.get(key); address && authority == name) {
    return {with_web_address(configuration, parse(*address, default_rpc_port, key), "." + name)};
  }
  if (configuration.get("dfs.client.failover.proxy.provider." + name)) {
    fail(ErrorCode::configuration,
         "hdfs://{0} is a nameservice, but dfs.ha.namenodes.{0} is not set; give the cluster's "
         "hdfs-site.xml with --conf",
         name);
  }
  return {with_web_address(configuration, named, "")};
}

}  // namespace howdah::hadoop
