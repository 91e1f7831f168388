#include "ops/doctor/server_checks.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/json.h"
#include "base/path.h"
#include "hadoop/client/probes.h"
#include "hadoop/client/session.h"
#include "hadoop/kms/kms_client.h"
#include "ops/doctor/local_checks.h"

namespace howdah {
namespace {

using hadoop::NameNodeHealth;
using State = NameNodeHealth::State;

std::string describe(const hadoop::Agreement& agreement) {
  using enum hadoop::Agreement::Method;
  if (agreement.method == simple) return "simple authentication, no protection";
  return fmt::format("{}, protection {}",
                     agreement.method == token ? "by token" : "by Kerberos to " + agreement.server,
                     protection_name(agreement.protection));
}

std::string describe(const std::optional<hadoop::TransferAgreement>& agreement) {
  if (!agreement) return "no protection";
  return fmt::format("protection {}{}", protection_name(agreement->protection),
                     agreement->aes ? " with AES" : "");
}

Finding finding_of(const net::Endpoint& server, const NameNodeHealth& health) {
  constexpr std::array states{"starting", "active", "standby", "observer"};
  Finding finding{.check = "namenode",
                  .subject = server.text(),
                  .message = states.at(std::to_underlying(health.state))};
  if (health.in_safe_mode.value_or(false)) {
    finding.message += ", in safe mode";
    finding.verdict = health.state == State::active ? Verdict::failed : Verdict::warning;
    finding.mend =
        "it takes no writes until it leaves safe mode: wait for its DataNodes to report, or ask "
        "an administrator (`hdfs dfsadmin -safemode`)";
  }
  if (health.agreement) finding.message += "; " + describe(*health.agreement);
  return finding;
}

/// For a failure of one of several servers that stand in for one another.
template <class T>
Verdict verdict_among(const std::vector<Result<T>>& results) {
  const auto serves = [](const Result<T>& result) { return result.has_value(); };
  return std::ranges::any_of(results, serves) ? Verdict::warning : Verdict::failed;
}

/// For a client that could not log in.
void check_ports(Examination& examination, const hadoop::RpcChannelOptions& rpc) {
  const auto results = examination.probe_each(rpc.servers.size(), [&](std::size_t i) {
    const net::Stream stream(rpc.servers[i], rpc.connection.connect_timeout, {});
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i]) {
      examination.skip("namenode", rpc.servers[i].text(),
                       "it takes connections, but tells nothing without a ticket");
    } else {
      examination.add_error("namenode", rpc.servers[i].text(), results[i].error(),
                            Verdict::warning);
    }
  }
}

/// Gives the index of one that is active.
std::optional<std::size_t> check_namenodes(Examination& examination,
                                           const hadoop::RpcChannelOptions& rpc) {
  const auto results = examination.probe_each(rpc.servers.size(), [&](std::size_t i) {
    return hadoop::probe_namenode(rpc.servers[i], rpc.connection);
  });
  const auto active = std::ranges::find_if(
      results, [](const auto& health) { return health && health->state == State::active; });
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i]) {
      examination.add(finding_of(rpc.servers[i], *results[i]));
      continue;
    }
    // Commands fail over from a server that is away or refuses a token, but not from one that
    // refuses a login.
    const Error& error = results[i].error();
    const bool refuses_token =
        rpc.connection.security.token && error.code() == ErrorCode::authentication;
    const bool is_spare = active != results.end() && (error.lost_connection() || refuses_token);
    examination.add_error("namenode", rpc.servers[i].text(), error,
                          is_spare ? Verdict::warning : Verdict::failed);
  }
  if (active != results.end()) return active - results.begin();
  if (std::ranges::any_of(results, [](const auto& health) { return health.has_value(); })) {
    examination.add({.check = "namenode",
                     .verdict = Verdict::failed,
                     .message = "no NameNode is active",
                     .mend = "check that dfs.ha.namenodes names them all; if it does, ask an "
                             "administrator to look at the failover controllers (`hdfs haadmin`)"});
  }
  return std::nullopt;
}

void check_path(Examination& examination, hadoop::NameNode& namenode, const std::string& path,
                bool was_given) {
  const auto entry = examination.probe([&] {
    std::optional<Entry> found = namenode.file_info(path).get();
    if (!found) fail(ErrorCode::not_found, "no such file or directory");
    if (found->type == EntryType::directory) namenode.list(path, "").get();
    return *std::move(found);
  });
  if (!entry) {
    examination.add_error("path", path, entry.error(),
                          was_given ? Verdict::failed : Verdict::warning);
    return;
  }
  examination.add({.check = "path",
                   .subject = path,
                   .message = fmt::format("{}, {}, owner {}, group {}", type_name(entry->type),
                                          permissions_text(entry->permissions.value_or(0)),
                                          entry->owner, entry->group)});
}

/// An ordinary user learns of DataNodes, and gets a token for them, only from a file's blocks.
class BlockSearch {
 public:
  struct Found {
    std::string path;
    hadoop::LocatedBlock block;
  };

  explicit BlockSearch(hadoop::NameNode& namenode) : namenode_(&namenode) {}

  std::optional<Found> below(const std::string& start) {
    constexpr int max_calls = 40;
    std::deque<std::string> pending{start};
    for (int calls = 0; !pending.empty() && calls < max_calls; ++calls) {
      const std::string path = std::move(pending.front());
      pending.pop_front();
      const auto listing = namenode_->list(path, "").result().value_or(std::nullopt);
      if (!listing) continue;
      for (const Entry& entry : listing->entries) {
        const std::string child = join_path(path, entry.name);
        if (entry.type == EntryType::directory && pending.size() < max_calls)
          pending.push_back(child);
        if (entry.type != EntryType::file || entry.size == 0 || ++calls > max_calls) continue;
        const auto layout = namenode_->locate(child).result();
        if (layout && !layout->blocks.empty()) return Found{child, layout->blocks.front()};
      }
    }
    return std::nullopt;
  }

 private:
  hadoop::NameNode* namenode_;
};

void check_datanodes(Examination& examination, hadoop::Session& session, const std::string& path) {
  const auto search = [&] {
    std::optional<BlockSearch::Found> found;
    for (const std::string& start : {path, session.settings.home, std::string("/")}) {
      if (!found) found = BlockSearch(session.namenode).below(start);
    }
    return found;
  };
  const auto found = examination.probe(search).value_or(std::nullopt);
  if (!found || found->block.replicas.empty()) {
    examination.add(
        {.check = "datanode",
         .verdict = found ? Verdict::failed : Verdict::skipped,
         .message = found ? "no live DataNode has the first block of " + found->path
                          : "no file with content was found, and only a file leads to DataNodes",
         .mend = found ? "ask an administrator to start the DataNodes, and to run `hdfs fsck`"
                       : "give the path of a file that you may read"});
    return;
  }
  const auto& replicas = found->block.replicas;
  const auto results = examination.probe_each(replicas.size(), [&](std::size_t i) {
    return hadoop::probe_datanode(session.datanodes, found->block, i);
  });
  const bool by_name = session.settings.datanodes.use_host_names;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const net::Endpoint node{.host = by_name ? replicas[i].host : replicas[i].ip,
                             .port = replicas[i].transfer_port};
    if (results[i]) {
      examination.add({.check = "datanode",
                       .subject = node.text(),
                       .message = "serves blocks; " + describe(*results[i]),
                       .source = found->path});
    } else {
      examination.add_error("datanode", node.text(), results[i].error(), verdict_among(results));
    }
  }
}

void check_kms(Examination& examination, hadoop::Zones& zones) {
  const auto found =
      examination.probe([&] { return zones.provider_uri().empty() ? nullptr : &zones.kms(); });
  if (!found) examination.add_error("kms", "", found.error());
  if (!found || *found == nullptr) return;
  hadoop::KmsClient& kms = **found;
  const auto& servers = kms.provider().servers;
  const auto results = examination.probe_each(servers.size(), [&](std::size_t i) { kms.probe(i); });
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string url = kms.provider().url_of(servers[i]);
    if (results[i]) {
      examination.add(
          {.check = "kms",
           .subject = url,
           .message = kms.uses_token() ? "accepts the token" : "accepts this identity"});
    } else {
      examination.add_error("kms", url, results[i].error(), verdict_among(results));
    }
  }
}

/// Returns whether the client has what a NameNode will ask for.
bool check_credentials(Examination& examination, const hadoop::RpcConnectionOptions& connection) {
  if (connection.security.token) {
    check_token(examination, *connection.security.token);
    return true;
  }
  return !connection.identity.kerberos || check_ticket(examination, *connection.identity.kerberos);
}

}  // namespace

void check_servers(Examination& examination, hadoop::Settings settings, const std::string& path,
                   bool path_was_given) {
  std::optional<std::size_t> active;
  if (check_credentials(examination, settings.rpc.connection)) {
    active = check_namenodes(examination, settings.rpc);
  } else {
    check_ports(examination, settings.rpc);
  }
  if (!active) {
    examination.skip("datanode", "", "only an active NameNode can name one");
    return;
  }
  settings.rpc.servers = {settings.rpc.servers[*active]};
  hadoop::Session session(settings);
  check_path(examination, session.namenode, path, path_was_given);
  check_datanodes(examination, session, path);
  check_kms(examination, session.zones);
}

}  // namespace howdah
