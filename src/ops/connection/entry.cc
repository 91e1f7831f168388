#include "ops/connection/entry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"
#include "connection/schemes.h"
#include "connection/uri.h"
#include "hadoop/conf/secrets.h"
#include "ops/connection/database.h"
#include "ops/connection/file.h"
#include "ops/options/common.h"

namespace howdah {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view token_files = "hadoop.token.files";

/// A connection has `uri` and `settings` in place of the other two.
bool is_key(const OptionSpec& spec) { return spec.name != "fs" && spec.name != "D"; }

std::size_t index_of(std::string_view key) {
  const std::vector<OptionSpec>& specs = client_declaration().specs();
  const auto spec = std::ranges::find(specs, key, &OptionSpec::name);
  if (spec != specs.end() && is_key(*spec)) return static_cast<std::size_t>(spec - specs.begin());
  std::vector<std::string_view> keys{"uri", "settings"};
  for (const OptionSpec& each : specs) {
    if (is_key(each)) keys.push_back(each.name);
  }
  fail(ErrorCode::usage, "unknown key \"{}\"; a connection has {}", key, fmt::join(keys, ", "));
}

std::string absolute(std::string_view path) {
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/') path.remove_prefix(2);
  return std::filesystem::absolute(path).string();
}

std::string absolute_list(const std::string& list) {
  std::error_code ignored;
  if (std::filesystem::exists(list, ignored)) return absolute(list);
  std::vector<std::string> paths;
  for (const std::string_view item : split(list, ',')) {
    if (!trim(item).empty()) paths.push_back(absolute(trim(item)));
  }
  return fmt::to_string(fmt::join(paths, ","));
}

std::string absolute_cache(const std::string& cache) {
  if (!cache.contains(':')) return absolute(cache);
  for (const std::string_view type : {"FILE:", "DIR::", "DIR:"}) {
    if (cache.starts_with(type) && cache.size() > type.size()) {
      return std::string(type) + absolute(cache.substr(type.size()));
    }
  }
  return cache;
}

/// The value of an option or a setting, with the local paths in it made absolute.
std::string with_absolute_paths(std::string_view key, const std::string& value) {
  if (value.empty() || value.starts_with("${")) return value;
  if (key == "conf" || key == token_files) return absolute_list(value);
  if (key == "ticket-cache") return absolute_cache(value);
  const std::vector<OptionSpec>& specs = client_declaration().specs();
  const auto spec = std::ranges::find(specs, key, &OptionSpec::name);
  return spec != specs.end() && spec->kind == ValueKind::local_path ? absolute(value) : value;
}

void require_absolute(std::string_view key, const std::string& value) {
  const auto without_spaces = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  if (without_spaces(with_absolute_paths(key, value)) != without_spaces(value)) {
    fail(ErrorCode::usage, "{} must be an absolute path, to mean the same in every directory", key);
  }
}

void check_name(const std::string& name) {
  constexpr std::size_t max_length = 64;
  const std::string lower = to_lower(name);
  if (lower.empty() || parse_uri(name + ":").scheme != lower || name.contains('+') ||
      name.size() > max_length) {
    // Not shown: it may be a URL with a password, given in the name's place.
    fail(ErrorCode::usage,
         "a connection's name is a letter, then letters, digits, '-', '_' or '.', {} at most",
         max_length);
  }
  if (is_reserved_scheme(lower)) {
    fail(ErrorCode::usage, "{0} is a scheme, so {0}:/path has a meaning already; take another name",
         name);
  }
}

void check_uri(const std::string& text) {
  if (rows::database::is_database_uri(text)) return check_database_uri(text);
  const Uri uri = parse_uri(text);
  if (text.contains('@') && !uri.authority.contains('@')) {
    fail(ErrorCode::usage,
         "the URI holds a user or a password, which would be saved in the clear; use user, or "
         "principal with keytab, password-file or password-env");
  }
  if (!is_remote_scheme(uri.scheme) || (uri.scheme != "viewfs" && uri.authority.empty()) ||
      !is_host_and_port(uri.authority) || uri.authority.find_first_of("?#= ") != npos) {
    fail(ErrorCode::usage,
         "the URI must name a cluster or a bucket, as hdfs://nameservice or s3a://bucket do");
  }
  if (!uri.path.empty() && uri.path != "/") {
    fail(ErrorCode::usage,
         "the URI has a path, but a connection is a whole file system and confines no command to a "
         "directory; save {}://{} and write the path after NAME:",
         uri.scheme, uri.authority);
  }
}

void check_option(const std::string& key, const std::string& value) {
  const std::size_t index = index_of(key);
  if (value.empty()) fail(ErrorCode::usage, "{} is empty", key);
  ClientOptions scratch;
  if (const auto set = attempt([&] { client_declaration().set(scratch, index, {value}); }); !set) {
    throw set.error().about(key);
  }
  if (key == "password-env" &&
      to_lower(value).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != npos) {
    fail(ErrorCode::usage, "password-env takes the name of a variable, not the password");
  }
  require_absolute(key, value);
}

void check_setting(const std::string& key, const std::string& value) {
  if (trim(key).empty() || key.contains('=')) {
    fail(ErrorCode::usage, "a setting needs a key, and one without '='");
  }
  if (hadoop::reveals_secret(key, value)) {
    fail(ErrorCode::usage,
         "{} looks like a secret, and a connection holds only references to those; put it in a "
         "variable and give '${{env.VARIABLE}}', in a file and give '${{file./PATH}}', or in a "
         "site file under conf",
         key);
  }
  if (key == token_files) require_absolute(key, value);
}

/// Gives the text of `member`, once `check(key, text)` has passed.
template <class Check>
const std::string& checked_text(std::string_view file, const YamlNode& member, Check check) {
  const auto checked = attempt([&] {
    if (!member.children.empty()) fail(ErrorCode::usage, "{} takes one value", member.key);
    check(member.key, member.text);
  });
  if (!checked) throw error_at(file, member, checked.error().message());
  return member.text;
}

YamlNode text_member(std::string key, std::string text) {
  return {.key = std::move(key), .kind = YamlNode::Kind::text, .text = std::move(text)};
}

}  // namespace

void check_connection(const SavedConnection& connection) {
  check_name(connection.name);
  if (!connection.uri.empty()) check_uri(connection.uri);
  if (is_database(connection)) check_database_keys(connection);
  for (const auto& [key, value] : connection.options) check_option(key, value);
  for (const auto& [key, value] : connection.settings) check_setting(key, value);
}

void make_paths_absolute(SavedConnection& connection) {
  if (parse_uri(connection.uri).scheme == "sqlite") {
    connection.uri = rows::database::parse_address(connection.uri).shown;
  }
  for (auto* values : {&connection.options, &connection.settings}) {
    for (auto& [key, value] : *values) value = with_absolute_paths(key, value);
  }
}

SavedConnection from_yaml(const YamlNode& entry, std::string_view file) {
  if (const auto named = attempt([&] { check_name(entry.key); }); !named) {
    throw error_at(file, entry, named.error().message());
  }
  require_map(file, entry);
  SavedConnection connection{.name = entry.key};
  for (const YamlNode& member : entry.children) {
    if (member.key == "uri") {
      connection.uri =
          checked_text(file, member, [](const auto&, const auto& uri) { check_uri(uri); });
    } else if (member.key == "settings") {
      require_map(file, member);
      for (const YamlNode& setting : member.children) {
        connection.settings[setting.key] = checked_text(file, setting, check_setting);
      }
    } else {
      connection.options[member.key] = checked_text(file, member, check_option);
    }
  }
  if (connection.uri.empty()) throw error_at(file, entry, entry.key + " has no uri");
  if (is_database(connection)) {
    const auto checked = attempt([&] { check_database_keys(connection); });
    if (!checked) throw error_at(file, entry, checked.error().message());
  }
  return connection;
}

YamlNode to_yaml(const SavedConnection& connection) {
  YamlNode entry{.key = connection.name, .kind = YamlNode::Kind::map};
  entry.children.push_back(text_member("uri", connection.uri));
  for (const auto& [key, value] : connection.options) {
    entry.children.push_back(text_member(key, value));
  }
  YamlNode settings{.key = "settings", .kind = YamlNode::Kind::map};
  for (const auto& [key, value] : connection.settings) {
    settings.children.push_back(text_member(key, value));
  }
  if (!settings.children.empty()) entry.children.push_back(std::move(settings));
  return entry;
}

bool reaches_connections(std::string_view setting) {
  static constexpr auto tuning = std::to_array<std::string_view>(
      {"dfs.block.size", "dfs.blocksize", "dfs.bytes-per-checksum", "dfs.checksum.", "dfs.client",
       "dfs.replication", "fs.permissions.", "fs.trash.", "howdah.", "ipc.client.connect",
       "ipc.client.rpc-timeout"});
  const auto starts_it = [&](std::string_view start) { return trim(setting).starts_with(start); };
  // These would send a connection's login to another server.
  if (starts_it("howdah.azure.endpoint") || starts_it("howdah.azure.account")) return false;
  return std::ranges::any_of(tuning, starts_it);
}

ClientOptions options_of(const SavedConnection& connection, const ClientOptions& run) {
  ClientOptions options{
      .fs = connection.uri, .retries = run.retries, .retry_interval = run.retry_interval};
  std::ranges::copy_if(run.settings, std::back_inserter(options.settings), reaches_connections);
  for (const auto& [key, value] : connection.settings) {
    options.settings.push_back(fmt::format("{}={}", key, value));
  }
  for (const auto& [key, value] : connection.options) {
    client_declaration().set(options, index_of(key), {value});
  }
  return options;
}

}  // namespace howdah
