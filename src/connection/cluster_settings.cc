#include "connection/cluster_settings.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/accounts.h"
#include "base/descriptor.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "hadoop/auth/login.h"

namespace howdah {
namespace {

/// What is out of reach counts as there, so that reading it reports why.
bool may_exist(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0 || errno == EACCES;
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<std::string> site_files_in(const std::string& directory) {
  std::vector<std::string> files;
  for (const char* name : {"core-site.xml", "hdfs-site.xml"}) {
    const std::string file = join_path(directory, name);
    std::error_code ignored;
    // A dangling link is a configuration that got lost, not one that was never there.
    if (may_exist(file) || std::filesystem::is_symlink(file, ignored)) files.push_back(file);
  }
  return files;
}

/// Returns whether the directory held a site file.
bool add_directory(hadoop::Configuration& configuration, const std::string& directory) {
  const std::vector<std::string> files = site_files_in(directory);
  for (const std::string& file : files) configuration.add_file(file);
  return !files.empty();
}

void add_named(hadoop::Configuration& configuration, const std::string& conf) {
  const auto places = may_exist(conf) ? std::vector<std::string_view>{conf} : split(conf, ',');
  for (const std::string_view item : places) {
    const std::string place(trim(item));
    if (place.empty()) continue;
    if (!is_directory(place)) {
      configuration.add_file(place);
    } else if (!add_directory(configuration, place)) {
      fail(ErrorCode::configuration, "--conf {}: holds neither core-site.xml nor hdfs-site.xml",
           place);
    }
  }
}

hadoop::KerberosSource kerberos_source(const ClientOptions& options) {
  check_identity_options(options);
  const bool has_password = !options.password_file.empty() || !options.password_env.empty();
  return {.principal = options.principal,
          .keytab = options.keytab,
          .password = has_password ? password_of(options) : "",
          .cache = options.ticket_cache};
}

}  // namespace

std::string ambient_conf_directory() {
  if (auto named = environment_variable("HADOOP_CONF_DIR").value_or(""); !named.empty()) {
    if (!is_directory(named)) {
      fail(ErrorCode::configuration, "HADOOP_CONF_DIR is {}, which is not a directory", named);
    }
    return site_files_in(named).empty() ? "" : named;
  }
  if (const std::string home = environment_variable("HADOOP_HOME").value_or(""); !home.empty()) {
    if (auto own = join_path(home, "etc/hadoop"); !site_files_in(own).empty()) return own;
  }
  return site_files_in("/etc/hadoop/conf").empty() ? "" : "/etc/hadoop/conf";
}

hadoop::Configuration load_configuration(const ClientOptions& options, Ambient ambient) {
  hadoop::Configuration configuration;
  load_configuration(options, ambient, configuration);
  return configuration;
}

void load_configuration(const ClientOptions& options, Ambient ambient,
                        hadoop::Configuration& into) {
  if (!options.conf.empty()) {
    add_named(into, options.conf);
  } else if (ambient == Ambient::used) {
    if (const auto directory = ambient_conf_directory(); !directory.empty())
      add_directory(into, directory);
  }
  for (const std::string_view setting : options.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos || trim(setting.substr(0, equals)).empty()) {
      // Its text is not shown: it may be a secret.
      fail(ErrorCode::usage, "-D takes key=value, and one was given without a key and '='");
    }
    log_line("-D sets {}", setting.substr(0, equals));
    into.set(setting.substr(0, equals), setting.substr(equals + 1), "-D");
  }
  if (!options.fs.empty()) into.set("fs.defaultFS", options.fs, "--fs");
}

void check_identity_options(const ClientOptions& options) {
  const auto given = [](const std::string& option) { return option.empty() ? 0 : 1; };
  const int secrets =
      given(options.password_file) + given(options.password_env) + given(options.keytab);
  if (secrets + given(options.ticket_cache) > 1) {
    fail(ErrorCode::usage,
         "give only one of --keytab, --password-file, --password-env and --ticket-cache");
  }
  if (secrets > 0 && options.principal.empty()) {
    fail(ErrorCode::usage, "a keytab or password needs --principal");
  }
}

std::string password_of(const ClientOptions& options) {
  constexpr std::size_t max_file_size = 65536;
  const bool in_file = !options.password_file.empty();
  const auto text = attempt([&] {
    return in_file ? read_whole_file(options.password_file, max_file_size)
                   : environment_variable(options.password_env).value_or("");
  });
  if (!text) fail(ErrorCode::configuration, "--password-file {}", text.error().message());
  const std::string_view content = without_bom(*text);
  const std::string_view password = content.substr(0, content.find_first_of("\r\n"));
  if (password.empty()) {
    // The variable is not named: a password may have been given in its place.
    fail(ErrorCode::configuration, "{} holds no password",
         in_file ? options.password_file : "the variable that --password-env names");
  }
  return std::string(password);
}

hadoop::Identity choose_identity(const ClientOptions& options,
                                 const hadoop::Configuration& configuration, Ambient ambient) {
  const auto option_or_variable = [&](const std::string& option, const std::string& variable) {
    if (!option.empty() || ambient == Ambient::ignored) return option;
    return environment_variable(variable).value_or("");
  };
  std::string user = option_or_variable(options.user, "HADOOP_USER_NAME");
  if (user.empty()) user = user_name(::getuid()).value_or("");
  hadoop::Identity identity = hadoop::log_in(
      configuration, {.user = std::move(user),
                      .proxy_user = option_or_variable(options.proxy_user, "HADOOP_PROXY_USER"),
                      .kerberos = kerberos_source(options),
                      .token_variables = ambient == Ambient::used});
  if (identity.kerberos && !options.user.empty() && options.user != identity.user) {
    fail(ErrorCode::usage,
         "--user is {}, but under Kerberos this is {}; use --principal or --proxy-user",
         options.user, identity.user);
  }
  if (identity.user.empty() && !identity.kerberos) {
    fail(ErrorCode::configuration, "user number {} has no login name; give --user", ::getuid());
  }
  return identity;
}

}  // namespace howdah
