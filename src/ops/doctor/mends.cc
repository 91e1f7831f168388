#include <algorithm>
#include <array>

#include "ops/doctor/examination.h"

namespace howdah {
namespace {

using enum ErrorCode;

/// What is left empty fits anything.
struct Rule {
  std::string_view check;
  std::optional<ErrorCode> code;
  /// In the error's message.
  std::string_view words;
  std::string_view mend;
};

constexpr std::string_view reach_kdc =
    "check that the KDC runs, that krb5.conf (KRB5_CONFIG) has its address, and that no firewall "
    "is in the way";
constexpr std::string_view new_ticket = "run kinit, or give --principal with --keytab";
constexpr std::string_view copy_site_files =
    "copy core-site.xml and hdfs-site.xml from a machine where `hdfs dfs` works, and give their "
    "directory with --conf or HADOOP_CONF_DIR";

// The first rule that fits counts.
constexpr auto rules = std::to_array<Rule>({
    {"connection", {}, "", "mend the name or the file; `howdah connection list` shows what it has"},
    {"configuration", usage, "", "mend that option"},
    {"configuration",
     {},
     "",
     "mend that file, or name the right ones with --conf or HADOOP_CONF_DIR"},
    {"identity", {}, "token file", "get a new token file, or stop naming this one"},
    {"identity", {}, "", "mend the options or settings that the message names"},
    {"cluster", {}, "nameservice", copy_site_files},
    {"cluster", {}, "", "mend the path or setting that the message names"},

    {"ticket", timeout, "", reach_kdc},
    {"", authentication, "Cannot contact any KDC", reach_kdc},
    {"", authentication, "Cannot find KDC", reach_kdc},
    {"", authentication, "clocks of this machine", "set this machine's time, as with NTP"},
    {"ticket", {}, "run kinit", new_ticket},
    {"ticket",
     {},
     "the keytab",
     "give a current keytab of this principal; `klist -ke FILE` shows what one holds"},
    {"ticket", {}, "password", "check the principal and its password with kinit"},
    {"ticket", {}, "", "see what kinit says to the same principal, with KRB5_TRACE=/dev/stderr"},

    {"",
     {},
     "impersonate",
     "have hadoop.proxyuser.NAME.users and .hosts allow it on the cluster, or drop --proxy-user "
     "and HADOOP_PROXY_USER"},
    {"namenode", {}, "secured with Kerberos", copy_site_files},
    {"namenode",
     {},
     "does not use Kerberos",
     "use this cluster's own configuration, or set ipc.client.fallback-to-simple-auth-allowed"},
    {"namenode", {}, "refused the token", "get a new token with `howdah token get`"},
    {"namenode", authentication, "protection",
     "set hadoop.rpc.protection to a level that the server offers"},
    {"namenode", authentication, "",
     "compare dfs.namenode.kerberos.principal and krb5.conf with the cluster's, and read the "
     "NameNode's log"},
    {"namenode", protocol, "", "give the port of dfs.namenode.rpc-address, usually 8020"},
    {"namenode", connection, "resolve",
     "check the host's name; if it is a nameservice, give the cluster's hdfs-site.xml with --conf"},
    {"namenode",
     {},
     "",
     "check that the NameNode runs at this address, and that no firewall is in the way"},

    {"path", not_found, "", "check its spelling, or have it made"},
    {"path", permission_denied, "", "ask its owner for access, or use another identity"},

    {"datanode",
     {},
     "dfs.data.transfer.protection",
     "set dfs.data.transfer.protection as the DataNodes have it"},
    {"datanode", authentication, "", "set dfs.data.transfer.protection as the DataNodes have it"},
    {"datanode", permission_denied, "",
     "check that the clocks of the NameNode and this DataNode agree"},
    {"datanode",
     {},
     "",
     "check that the DataNode runs and that no firewall is in the way; behind NAT or in "
     "containers, see dfs.client.use.datanode.hostname"},

    {"kms", unsupported, "", "encryption zones need a kms:// provider, and howdah's http module"},
    {"kms",
     {},
     "certificate",
     "give the certificate of the authority that signed the KMS's, with howdah.tls.ca.file"},
    {"kms", authentication, "",
     "check that the KMS has a principal HTTP/HOST for this host name, or get a token for it"},
    {"kms",
     {},
     "",
     "check that the KMS runs at this address (hadoop.security.key.provider.path); only encryption "
     "zones need it"},

    {"database", authentication, "",
     "check the user, the password and the server's rules for both"},
    {"database", {}, "", "check the address, that the database runs, and that its driver is there"},
    {"store", not_found, "", "check the path, and the name of the bucket or container"},
    {"store", {}, "", "check the endpoint, the credentials and what they allow"},
    {"", {}, "", "read the server's log for the cause"},
});

}  // namespace

std::string_view mend_for(std::string_view check, const Error& error) {
  return std::ranges::find_if(rules,
                              [&](const Rule& rule) {
                                return (rule.check.empty() || rule.check == check) &&
                                       rule.code.value_or(error.code()) == error.code() &&
                                       error.message().contains(rule.words);
                              })
      ->mend;
}

}  // namespace howdah
