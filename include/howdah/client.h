#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace howdah {

/// Which cluster to use, and as whom. Empty fields fall back to the environment.
struct ClientOptions {
  /// A directory, or XML files separated by commas. Else HADOOP_CONF_DIR,
  /// $HADOOP_HOME/etc/hadoop, /etc/hadoop/conf.
  std::string conf;
  /// The default file system; wins over the files.
  std::string fs;
  /// Hadoop settings as "key=value"; they win over the files.
  std::vector<std::string> settings;
  /// Else HADOOP_USER_NAME, else the login name.
  std::string user;
  /// The user to act for. Else HADOOP_PROXY_USER.
  std::string proxy_user;
  /// The Kerberos principal to be. With neither a keytab nor a password, the cache must hold it.
  std::string principal;
  std::string keytab;
  /// A file whose first line is the principal's password, or a variable that holds it.
  std::string password_file;
  std::string password_env;
  /// A Kerberos ticket cache of any type. Else the default one, or Hadoop's token files.
  std::string ticket_cache;
  /// How often to repeat a call that lost its connection, after failover has given up.
  unsigned retries = 0;
  std::chrono::milliseconds retry_interval{1000};
};

class Connections;

/// The configuration, identity and connections that operations share. Nothing is read or opened
/// before an operation needs it. Safe to use from many threads, and in a child after `fork`.
class Client {
 public:
  explicit Client(ClientOptions options = {});

  /// For howdah's own layers.
  [[nodiscard]] Connections& connections() const { return *connections_; }

 private:
  std::shared_ptr<Connections> connections_;
};

}  // namespace howdah
