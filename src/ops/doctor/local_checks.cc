#include "ops/doctor/local_checks.h"

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/time.h"
#include "connection/cluster_settings.h"
#include "hadoop/conf/secrets.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view mask = "***";

Ambient ambient_of(const ClusterSource& source) {
  return source.connection.empty() ? Ambient::used : Ambient::ignored;
}

bool is_set(const std::string& variable) {
  return !environment_variable(variable).value_or("").empty();
}

/// Whether it bears on which servers a client reaches, as whom, or how.
bool matters(std::string_view key) {
  static constexpr auto starts = std::to_array<std::string_view>(
      {"dfs.client.failover.", "dfs.client.use.datanode.hostname", "dfs.data.transfer.protection",
       "dfs.encrypt.data.transfer", "dfs.ha.namenodes.", "dfs.namenode.kerberos.principal",
       "dfs.namenode.rpc-address", "dfs.nameservices", "dfs.user.home.dir.prefix", "fs.defaultFS",
       "fs.trash.interval", "fs.viewfs.", "hadoop.rpc.protection", "hadoop.security.authentication",
       "hadoop.security.key.provider.path", "hadoop.security.token.", "hadoop.token", "howdah.",
       "ipc.client.fallback-to-simple-auth-allowed"});
  return std::ranges::any_of(starts, [&](auto start) { return key.starts_with(start); });
}

void report_variables(Examination& examination, const ClusterSource& source) {
  for (const std::string name :
       {"HADOOP_CONF_DIR", "HADOOP_HOME", "HADOOP_USER_NAME", "HADOOP_PROXY_USER",
        "HADOOP_TOKEN_FILE_LOCATION", "HADOOP_TOKEN", "KRB5_CONFIG", "KRB5CCNAME"}) {
    if (!is_set(name)) continue;
    std::string value(name == "HADOOP_TOKEN" ? mask : environment_variable(name).value_or(""));
    if (!source.connection.empty() && name.starts_with("HADOOP_")) {
      value += " (not used by a connection)";
    }
    examination.add({.check = "variable", .subject = name, .message = std::move(value)});
  }
}

void report_settings(Examination& examination, const ClusterSource& source,
                     const hadoop::Configuration& configuration) {
  for (auto& [key, value, origin] : configuration.origins()) {
    const bool is_given = origin == "-D" || origin == "--fs";
    if (!is_given && !matters(key)) continue;
    if (is_given && !source.connection.empty()) {
      origin = origin == "-D" ? source.saved_at + " or -D" : source.saved_at;
    }
    examination.add({.check = "setting",
                     .subject = key,
                     .message = hadoop::reveals_secret(key, value) ? std::string(mask) : value,
                     .source = origin});
  }
}

std::string origin_of_files(const ClusterSource& source) {
  if (!source.connection.empty()) return source.saved_at;
  if (!source.options.conf.empty()) return "--conf";
  return is_set("HADOOP_CONF_DIR") ? "HADOOP_CONF_DIR" : "HADOOP_HOME, or the usual place";
}

std::string origin_of_user(const ClusterSource& source, const hadoop::Identity& identity) {
  const ClientOptions& options = source.options;
  const auto option = [&](const char* flag) {
    return source.connection.empty() ? std::string(flag) : source.saved_at;
  };
  if (!options.principal.empty()) return option("--principal");
  if (!options.ticket_cache.empty()) return option("--ticket-cache");
  if (identity.kerberos) return "the default ticket cache";
  if (!options.user.empty()) return option("--user");
  return source.connection.empty() && is_set("HADOOP_USER_NAME") ? "HADOOP_USER_NAME"
                                                                 : "the login name";
}

}  // namespace

std::optional<hadoop::Configuration> check_configuration(Examination& examination,
                                                         const ClusterSource& source) {
  report_variables(examination, source);
  hadoop::Configuration configuration;
  const Result<void> loaded =
      attempt([&] { load_configuration(source.options, ambient_of(source), configuration); });
  for (const std::string& file : configuration.files()) {
    examination.add({.check = "configuration",
                     .subject = file,
                     .message = "read",
                     .source = origin_of_files(source)});
  }
  if (!loaded) {
    examination.add_error("configuration", "", loaded.error());
  } else if (configuration.files().empty()) {
    examination.add({.check = "configuration", .message = "no site file was found or named"});
  }
  report_settings(examination, source, configuration);
  return loaded ? std::optional(std::move(configuration)) : std::nullopt;
}

std::optional<hadoop::Identity> check_identity(Examination& examination,
                                               const ClusterSource& source,
                                               const hadoop::Configuration& configuration) {
  auto identity = examination.probe(
      [&] { return choose_identity(source.options, configuration, ambient_of(source)); });
  if (!identity) {
    examination.add_error("identity", "", identity.error());
    return std::nullopt;
  }
  std::string message = identity->kerberos ? "by Kerberos" : "by simple authentication";
  if (!identity->proxy_user.empty()) message += ", acting for " + identity->proxy_user;
  if (const std::size_t tokens = identity->credentials->tokens.size(); tokens > 0) {
    message += fmt::format("; {} token(s) at hand, and one for this cluster goes first", tokens);
  }
  // Without a ticket, the name is only the one that simple authentication would use.
  const bool is_known =
      !identity->kerberos || examination.probe([&] { return identity->kerberos->principal(); });
  examination.add({.check = "identity",
                   .subject = is_known ? identity->user : "",
                   .message = std::move(message),
                   .source = origin_of_user(source, *identity)});
  return *std::move(identity);
}

bool check_ticket(Examination& examination, hadoop::KerberosLogin& login) {
  const auto tickets = examination.probe([&] { return login.tickets(); });
  if (!tickets) {
    const bool is_silent = tickets.error().code() == ErrorCode::timeout;
    examination.add_error("ticket", "",
                          is_silent ? tickets.error().about("the KDC") : tickets.error());
    return false;
  }
  const hadoop::Tickets& ticket = **tickets;
  const Timestamp expires = std::chrono::floor<Duration>(ticket.expires);
  Finding finding{.check = "ticket",
                  .subject = ticket.principal,
                  .message = "valid until " + iso_time(expires),
                  .source = ticket.source,
                  .expires = expires};
  const auto last = std::max(ticket.expires, ticket.renewable_until);
  if (last > ticket.expires) {
    finding.message += ", renewable until " + iso_time(std::chrono::floor<Duration>(last));
  }
  // A keytab or a password gives a new ticket at any time.
  if (ticket.source.starts_with("the ticket cache") && last < current_time() + 15min) {
    finding.verdict = Verdict::warning;
    finding.mend = "it ends within 15 minutes: run kinit, or give --principal with --keytab";
  }
  examination.add(finding);
  return true;
}

void check_token(Examination& examination, const hadoop::Token& token) {
  const hadoop::DelegationIdentity identity = hadoop::identity_of(token);
  Finding finding{
      .check = "token",
      .subject = identity.owner,
      .message = fmt::format("used for {}; issued {}, renewable until {}", token.service,
                             iso_time(identity.issued), iso_time(identity.latest)),
      .expires = identity.latest};
  if (identity.latest <= current_time()) {
    finding.verdict = Verdict::failed;
    finding.message = fmt::format("the token for {} has expired; it could be renewed until {}",
                                  token.service, iso_time(identity.latest));
    finding.mend = "get a new one with `howdah token get`";
  }
  examination.add(finding);
}

}  // namespace howdah
