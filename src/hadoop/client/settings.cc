#include "hadoop/client/settings.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "hadoop/client/token_choice.h"
#include "hadoop/datanode/checksum.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kib = 1024;
constexpr std::int64_t mib = kib * kib;

/// Typed, range-checked access to the configuration.
class Keys {
 public:
  explicit Keys(const Configuration& configuration) : configuration_(configuration) {}

  template <class T>
  [[nodiscard]] std::optional<T> count(std::string_view key, std::int64_t least = 0,
                                       std::int64_t most = std::numeric_limits<int>::max()) const {
    return within<T>(key, configuration_.get_integer(key), least, most);
  }

  template <class T>
  [[nodiscard]] std::optional<T> size(std::string_view key, std::int64_t least,
                                      std::int64_t most) const {
    return within<T>(key, configuration_.get_size(key), least, most);
  }

  /// Java takes zero for "wait for ever". Every wait here has an end, so it gives `fallback`.
  [[nodiscard]] Duration timeout(std::string_view key, Duration fallback) const {
    const Duration value = pause(key, fallback);
    return value > 0ms ? value : fallback;
  }

  [[nodiscard]] Duration pause(std::string_view key, Duration fallback, Duration unit = 1ms) const {
    return std::clamp<Duration>(configuration_.get_duration(key, unit).value_or(fallback), 0ms,
                                std::chrono::days(30));
  }

 private:
  template <class T>
  static std::optional<T> within(std::string_view key, std::optional<std::int64_t> value,
                                 std::int64_t least, std::int64_t most) {
    if (value && (*value < least || *value > most)) {
      fail(ErrorCode::configuration, "{} is {}, but must be from {} to {}", key, *value, least,
           most);
    }
    return value.transform([](std::int64_t number) { return static_cast<T>(number); });
  }

  const Configuration& configuration_;
};

/// The sum of `count` pauses that double from `first` up to `longest`: Java counts its attempts,
/// while we begin with shorter pauses and keep only the total.
Duration total_of_pauses(unsigned count, Duration first, Duration longest) {
  Duration total{};
  for (; count > 0 && first > 0ms && first < longest; --count, first *= 2) total += first;
  return total + (std::min(first, longest) * count);
}

std::vector<Protection> protections(const Configuration& configuration, std::string_view key) {
  std::vector<Protection> levels;
  for (const std::string& name : configuration.get_list(key)) {
    constexpr std::array all{Protection::authentication, Protection::integrity,
                             Protection::privacy};
    const auto* level = std::ranges::find(all, to_lower(name), protection_name);
    if (level == all.end()) {
      fail(ErrorCode::configuration, "{} holds {}; use authentication, integrity or privacy", key,
           name);
    }
    levels.push_back(*level);
  }
  return levels;
}

RpcSecurity rpc_security(const Configuration& configuration) {
  const std::string key = "dfs.namenode.kerberos.principal";
  RpcSecurity security{
      .may_fall_back = configuration.get_bool("ipc.client.fallback-to-simple-auth-allowed", false),
      .server = {.key = key, .name = configuration.get(key).value_or("")}};
  security.server.pattern = configuration.get(key + ".pattern").value_or(security.server.pattern);
  if (auto levels = protections(configuration, "hadoop.rpc.protection"); !levels.empty()) {
    security.accepted = std::move(levels);
  }
  return security;
}

RpcChannelOptions rpc_options(const Configuration& configuration, const Identity& identity) {
  const Keys keys(configuration);
  RpcChannelOptions rpc{.connection = {.protocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol",
                                       .identity = identity,
                                       .security = rpc_security(configuration)}};
  RpcConnectionOptions& connection = rpc.connection;
  connection.connect_timeout =
      keys.timeout("ipc.client.connect.timeout", connection.connect_timeout);
  connection.call_timeout = keys.timeout("ipc.client.rpc-timeout.ms", connection.call_timeout);
  if (const auto limit = keys.count<std::size_t>("ipc.maximum.response.length"); limit > 0U) {
    connection.max_reply_size = *limit;
  }
  rpc.window = keys.count<std::size_t>("howdah.rpc.window", 1, 1024).value_or(rpc.window);
  rpc.idle_timeout = keys.timeout("ipc.client.connection.maxidletime", rpc.idle_timeout);
  rpc.max_failovers =
      keys.count<unsigned>("dfs.client.failover.max.attempts").value_or(rpc.max_failovers);
  rpc.first_failover_pause =
      keys.pause("dfs.client.failover.sleep.base.millis", rpc.first_failover_pause);
  rpc.longest_failover_pause =
      keys.pause("dfs.client.failover.sleep.max.millis", rpc.longest_failover_pause);
  rpc.patience = total_of_pauses(keys.count<unsigned>("dfs.client.retry.max.attempts").value_or(10),
                                 rpc.first_failover_pause, rpc.longest_failover_pause);
  rpc.retry_cache_lifetime =
      configuration.get_bool("dfs.namenode.enable.retrycache", true)
          ? keys.pause("dfs.namenode.retrycache.expirytime.millis", rpc.retry_cache_lifetime)
          : 0ms;
  return rpc;
}

ObserverOptions observer_options(const Configuration& configuration, std::string_view authority) {
  using enum ObserverOptions::Reached;
  const std::string name(authority.substr(0, authority.find(':')));
  const std::string prefix = "dfs.client.failover.";
  const std::string provider = configuration.get(prefix + "proxy.provider." + name).value_or("");
  ObserverOptions options;
  if (provider.contains(".ObserverReadProxyProvider")) {
    options.reached = directly;
  } else if (provider.contains(".RouterObserverRead") ||
             configuration.get_bool("dfs.client.rbf.observer.read.enable", false)) {
    options.reached = through_routers;
  } else {
    return options;
  }
  const Keys keys(configuration);
  const std::string period = prefix + "observer.auto-msync-period." + name;
  if (configuration.get_duration(period, 1ms) >= 0ms) options.sync_period = keys.pause(period, 0ms);
  options.timeout = keys.timeout("howdah.observer.timeout", options.timeout);
  options.search_period = keys.pause(prefix + "observer.probe.retry.period", options.search_period);
  return options;
}

DataNodeOptions datanode_options(const Configuration& configuration,
                                 const RpcConnectionOptions& rpc) {
  const Keys keys(configuration);
  DataNodeOptions options{
      .use_host_names = configuration.get_bool("dfs.client.use.datanode.hostname", false),
      .identity = rpc.identity,
      .transfer_protection = protections(configuration, "dfs.data.transfer.protection"),
      .rpc_protection = rpc.security.accepted};
  // Java needs the setting on both sides; without it, offering AES can only gain.
  const auto suites = configuration.get("dfs.encrypt.data.transfer.cipher.suites");
  options.offer_aes = !suites || suites->contains("AES/CTR/NoPadding");
  options.timeout = keys.timeout("dfs.client.socket-timeout", options.timeout);
  options.idle_connections =
      keys.count<std::size_t>("dfs.client.socketcache.capacity").value_or(options.idle_connections);
  options.idle_lifetime = keys.pause("dfs.client.socketcache.expiryMsec", options.idle_lifetime);
  return options;
}

std::optional<std::int32_t> checksum_type(const Configuration& configuration) {
  return configuration.get("dfs.checksum.type").transform([](const std::string& name) {
    const std::string lower = to_lower(name);
    if (lower == "crc32c") return std::int32_t{std::to_underlying(ChecksumType::crc32c)};
    if (lower == "crc32") return std::int32_t{std::to_underlying(ChecksumType::crc32)};
    if (lower == "null") return std::int32_t{std::to_underlying(ChecksumType::none)};
    fail(ErrorCode::configuration, "dfs.checksum.type is {}; use CRC32C, CRC32 or NULL", name);
  });
}

ReplacementPolicy replacement_policy(const Configuration& configuration) {
  const std::string prefix = "dfs.client.block.write.replace-datanode-on-failure.";
  const std::string name = to_lower(configuration.get(prefix + "policy").value_or("default"));
  ReplacementPolicy policy{.best_effort = configuration.get_bool(prefix + "best-effort", false)};
  if (!configuration.get_bool(prefix + "enable", true) || name == "never" || name == "disable") {
    policy.when = ReplacementPolicy::When::never;
  } else if (name == "always") {
    policy.when = ReplacementPolicy::When::always;
  } else if (name != "default") {
    fail(ErrorCode::configuration, "{}policy is {}; use DEFAULT, ALWAYS or NEVER", prefix, name);
  }
  policy.min_replicas = Keys(configuration)
                            .count<std::size_t>(prefix + "min-replication")
                            .value_or(policy.min_replicas);
  return policy;
}

WriteSettings write_settings(const Configuration& configuration, const RpcChannelOptions& rpc) {
  const Keys keys(configuration);
  // A DataNode pays for each packet, so ours are larger than Java's 64 KiB.
  const auto packet_size =
      keys.size<std::size_t>("dfs.client-write-packet-size", 1, 8 * mib).value_or(256 * kib);
  const auto window = keys.count<std::size_t>("dfs.client.write.max-packets-in-flight", 1);
  const auto packets_in = [&](std::size_t bytes) {
    return std::clamp<std::size_t>(bytes / packet_size, 2, 128);
  };
  const std::string waiting = "dfs.client.block.write.locateFollowingBlock.";
  return {.replication = keys.count<std::uint32_t>("dfs.replication", 1, 32767),
          .block_size = keys.size<std::uint64_t>("dfs.blocksize", 1,
                                                 std::numeric_limits<std::int64_t>::max()),
          .checksum_type = checksum_type(configuration),
          .chunk_size = keys.count<std::uint32_t>("dfs.bytes-per-checksum", 1, 8 * mib),
          .packet_size = packet_size,
          .window = window.value_or(packets_in(4 * mib)),
          .widest_window = window.value_or(packets_in(32 * mib)),
          .block_attempts = 1 + keys.count<unsigned>("dfs.client.block.write.retries").value_or(3),
          .max_recoveries =
              keys.count<unsigned>("dfs.client.pipeline.recovery.max-retries").value_or(5),
          .replacement = replacement_policy(configuration),
          .restart_wait = keys.pause("dfs.client.datanode-restart.timeout", 30s, 1s),
          .report_wait = total_of_pauses(keys.count<unsigned>(waiting + "retries").value_or(7),
                                         keys.pause(waiting + "initial.delay.ms", 400ms),
                                         keys.pause(waiting + "max.delay.ms", 60s)),
          // A NameNode lets others take a file 60 s after its writer's last renewal.
          .lease_wait = keys.pause("howdah.lease.wait", 65s, 1s),
          .lease_renewal = std::min<Duration>(keys.timeout("howdah.lease.renewal", 20s),
                                              rpc.connection.call_timeout / 2)};
}

KmsSettings kms_settings(const Configuration& configuration, std::string_view authority,
                         const Identity& identity, bool may_fall_back) {
  const Keys keys(configuration);
  const auto& secrets = identity.credentials->secrets;
  const auto handed = secrets.find(key_provider_secret(authority));
  const Duration timeout = keys.pause("hadoop.security.kms.client.timeout", 60s, 1s);
  return {.handed_uri = handed == secrets.end() ? "" : handed->second,
          .configured_uri = configuration.get("hadoop.security.key.provider.path").value_or(""),
          .ignore_namenode_uri =
              configuration.get_bool("dfs.client.ignore.namenode.default.kms.uri", false),
          .identity = identity,
          .may_fall_back = may_fall_back,
          .ca_file = configuration.get("howdah.tls.ca.file").value_or(""),
          .timeout = timeout > 0ms ? timeout : 60s,
          .failovers = keys.count<unsigned>("hadoop.security.kms.client.failover.max.retries"),
          .first_pause = keys.pause("hadoop.security.kms.client.failover.sleep.base.millis", 100ms),
          .longest_pause = keys.pause("hadoop.security.kms.client.failover.sleep.max.millis", 2s)};
}

}  // namespace

Settings read_settings(const Configuration& configuration, std::string_view authority,
                       const Identity& given) {
  std::vector<NameNodeAddress> namenodes = find_namenodes(configuration, authority);
  std::optional<Token> token = choose_token(configuration, authority, namenodes, given);
  Identity identity = given;
  if (token) {
    identity.user = owner_of(configuration, *token);
    identity.proxy_user.clear();
  }
  const Keys keys(configuration);
  Settings settings{
      .namenodes = std::move(namenodes),
      .rpc = rpc_options(configuration, identity),
      .observers = observer_options(configuration, authority),
      .read_rounds = keys.count<unsigned>("dfs.client.max.block.acquire.failures").value_or(3),
      .read_pause = keys.pause("dfs.client.retry.window.base", 3s),
      .suspicion = keys.pause("dfs.client.write.exclude.nodes.cache.expiry.interval.millis", 10min),
      .umask = configuration.umask(),
      .home = normalize_path(fmt::format(
          "/{}/{}", configuration.get("dfs.user.home.dir.prefix").value_or("/user"),
          identity.effective_user().substr(0, identity.effective_user().find_first_of("/@")))),
      .has_trash = configuration.get_real("fs.trash.interval").value_or(0) > 0};
  settings.datanodes = datanode_options(configuration, settings.rpc.connection);
  settings.datanodes.ignores_checksums =
      configuration.get_bool("howdah.read.ignore-checksums", false);
  settings.datanodes.is_secure = identity.kerberos || token;
  settings.rpc.connection.security.token = std::move(token);
  settings.write = write_settings(configuration, settings.rpc);
  settings.kms =
      kms_settings(configuration, authority, given, settings.rpc.connection.security.may_fall_back);
  for (const NameNodeAddress& namenode : settings.namenodes) {
    settings.rpc.servers.push_back(namenode.rpc);
  }
  return settings;
}

}  // namespace howdah::hadoop
