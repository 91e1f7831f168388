#include "ops/options/common.h"

namespace howdah {

const Declaration<ClientOptions>& client_declaration() {
  using O = ClientOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::conf, {.name = "conf",
                          .kind = ValueKind::local_path,
                          .value_name = "DIR",
                          .help = "Hadoop's configuration directory, or XML files separated by "
                                  "commas (default: $HADOOP_CONF_DIR, $HADOOP_HOME/etc/hadoop, "
                                  "/etc/hadoop/conf)"})
          .add(&O::fs, {.name = "fs",
                        .kind = ValueKind::path,
                        .value_name = "URI",
                        .help = "The file system of bare paths, in place of fs.defaultFS"})
          .add(&O::settings, {.name = "D",
                              .value_name = "KEY=VALUE",
                              .help = "A Hadoop setting that wins over the files"})
          .add(&O::user, {.name = "user",
                          .value_name = "NAME",
                          .help = "Who to be (default: $HADOOP_USER_NAME, or the login name)"})
          .add(&O::proxy_user, {.name = "proxy-user",
                                .value_name = "NAME",
                                .help = "Who to act for (default: $HADOOP_PROXY_USER)"})
          .add(&O::principal,
               {.name = "principal",
                .value_name = "NAME",
                .help = "The Kerberos principal to be (default: the ticket cache's)"})
          .add(&O::keytab, {.name = "keytab",
                            .kind = ValueKind::local_path,
                            .value_name = "FILE",
                            .help = "The principal's keytab"})
          .add(&O::password_file, {.name = "password-file",
                                   .kind = ValueKind::local_path,
                                   .value_name = "FILE",
                                   .help = "A file whose first line is the principal's password"})
          .add(&O::password_env, {.name = "password-env",
                                  .value_name = "VARIABLE",
                                  .help = "A variable that holds the principal's password"})
          .add(&O::ticket_cache,
               {.name = "ticket-cache",
                .value_name = "NAME",
                .help = "The Kerberos ticket cache (default: $KRB5CCNAME, or the system's)"})
          .add(&O::retries,
               {.name = "retries",
                .help = "How often to repeat a call that lost its connection (default: 0)"})
          .add(&O::retry_interval,
               {.name = "retry-interval", .help = "The pause before each retry (default: 1s)"});
  return declaration;
}

const Declaration<MessageOptions>& message_declaration() {
  using O = MessageOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::on_error,
               {.name = "on-error",
                .help = "Whether a failed message ends the run (default: stop, or continue with "
                        "--errors)"},
               {{"stop", OnError::stop}, {"continue", OnError::keep_going}})
          .add(&O::errors, {.name = "errors",
                            .kind = ValueKind::local_path,
                            .help = "Put failed messages in this file, ready to be fed in again"});
  return declaration;
}

}  // namespace howdah
