#include "howdah/doctor.h"

#include <fmt/ranges.h>

#include "connection/uri.h"
#include "ops/connection/database.h"
#include "ops/doctor/local_checks.h"
#include "ops/doctor/server_checks.h"

namespace howdah {
namespace {

struct Patient {
  const ClusterSource& source;
  const hadoop::Configuration& configuration;
  const hadoop::Identity& identity;
};

void check_nameservice(Examination& examination, const Patient& patient,
                       const std::string& authority, const std::string& path, bool path_was_given) {
  const std::string url = "hdfs://" + authority;
  auto settings = examination.probe(
      [&] { return hadoop::read_settings(patient.configuration, authority, patient.identity); });
  if (!settings) {
    examination.add_error("cluster", url, settings.error());
    return;
  }
  std::vector<std::string> servers;
  for (const net::Endpoint& server : settings->rpc.servers) servers.push_back(server.text());
  examination.add({.check = "cluster",
                   .subject = url,
                   .message = fmt::format("at {}, as {}", fmt::join(servers, " and "),
                                          settings->rpc.connection.identity.effective_user())});
  check_servers(examination, *std::move(settings), path, path_was_given);
}

/// For a store that has no checks of its own: whether it shows the path, and lists it.
void check_store(Examination& examination, const Location& location, bool path_was_given) {
  const auto listed = examination.probe([&] {
    const std::string path = path_was_given ? location.path : "/";
    if (location.store->stat(path).get().type == EntryType::directory) {
      location.store->list(path).get();
    }
  });
  const std::string url = path_was_given ? location.url() : location.store->url("/");
  listed ? examination.add({.check = "store", .subject = url, .message = "can be read"})
         : examination.add_error("store", url, listed.error());
}

void report_no_cluster(Examination& examination, const std::string& path) {
  examination.add({.check = "cluster",
                   .verdict = Verdict::failed,
                   .message = fmt::format("no cluster is configured: {} is on the local disk",
                                          path.empty() ? "a bare path" : path),
                   .mend = "give a directory whose core-site.xml sets fs.defaultFS with --conf or "
                           "HADOOP_CONF_DIR, or give the cluster's URI"});
}

void check_cluster(Examination& examination, const Client& client, const Patient& patient,
                   const std::string& path) {
  const Uri given = parse_uri(path);
  // "NAME:" and "hdfs://host" ask about a cluster and no path in it.
  const std::string home = patient.source.connection.empty() ? "." : given.scheme + ":.";
  const bool is_bare_name =
      !patient.source.connection.empty() && given.path.empty() && given.authority.empty();
  const auto location = examination.probe([&] {
    return client.connections().resolve(path.empty() || is_bare_name ? home : path, Intent::read);
  });
  if (!location) {
    examination.add_error("cluster", "", location.error());
    return;
  }
  const std::optional<Location> mounted = location->store->mounted_at(location->path);
  const Location& real = mounted ? *mounted : *location;
  const bool by_name = !mounted && !patient.source.connection.empty();
  const Uri uri = parse_uri(by_name ? patient.source.options.fs : real.url());
  if (uri.scheme == "file") {
    report_no_cluster(examination, path);
  } else if (uri.scheme == "viewfs") {
    examination.add({.check = "cluster",
                     .subject = real.url(),
                     .verdict = Verdict::failed,
                     .message = "no usable link of the mount table covers it",
                     .mend = "give a path below a mount point, or add a link for it"});
  } else if (uri.scheme != "hdfs") {
    check_store(examination, real, !given.path.empty());
  } else {
    check_nameservice(examination, patient, uri.authority, real.path, !given.path.empty());
  }
}

/// For a database's URI, or "NAME:" of a saved one. Returns whether `path` is such.
bool check_database(Examination& examination, const std::string& path) {
  const std::optional<std::string> database = database_in(path);
  if (!database) return false;
  const auto product = examination.probe([&] { return probe_database(*database); });
  product ? examination.add({.check = "database", .message = *product})
          : examination.add_error("database", "", product.error());
  return true;
}

void examine(Examination& examination, const Client& client, const std::string& path) {
  if (check_database(examination, path)) return;
  const auto source = attempt([&] { return client.connections().source_of(path); });
  if (!source) {
    examination.add_error("connection", parse_uri(path).scheme, source.error());
    return;
  }
  if (!source->connection.empty()) {
    examination.add({.check = "connection",
                     .subject = source->connection,
                     .message = source->options.fs,
                     .source = source->saved_at});
  }
  const auto configuration = check_configuration(examination, *source);
  const auto identity =
      configuration ? check_identity(examination, *source, *configuration) : std::nullopt;
  if (!configuration || !identity) {
    examination.skip("cluster", "", "no server was asked, since no command would get that far");
    return;
  }
  check_cluster(examination, client,
                {.source = *source, .configuration = *configuration, .identity = *identity}, path);
}

}  // namespace

bool doctor(const Client& client, const DoctorOptions& options, const OnFinding& on_finding) {
  if (options.timeout <= Duration::zero()) fail(ErrorCode::usage, "--timeout must be more than 0");
  Examination examination(options.timeout, on_finding);
  examine(examination, client, options.path);
  return examination.is_healthy();
}

}  // namespace howdah
