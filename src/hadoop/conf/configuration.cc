#include "hadoop/conf/configuration.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "hadoop/conf/secrets.h"
#include "hadoop/conf/site_file.h"
#include "hadoop/conf/values.h"
#include "hadoop/conf/variables.h"

namespace howdah::hadoop {
namespace {

/// The key's name today. Keys that only servers read are left out.
std::string_view current_name(std::string_view key) {
  static constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"dfs.block.size", "dfs.blocksize"},
      {"dfs.encryption.key.provider.uri", "hadoop.security.key.provider.path"},
      {"dfs.federation.nameservice.id", "dfs.nameservice.id"},
      {"dfs.federation.nameservices", "dfs.nameservices"},
      {"dfs.http.address", "dfs.namenode.http-address"},
      {"dfs.https.address", "dfs.namenode.https-address"},
      {"dfs.https.client.keystore.resource", "dfs.client.https.keystore.resource"},
      {"dfs.https.need.client.auth", "dfs.client.https.need-auth"},
      {"dfs.read.prefetch.size", "dfs.client.read.prefetch.size"},
      {"dfs.socket.timeout", "dfs.client.socket-timeout"},
      {"dfs.umaskmode", "fs.permissions.umask-mode"},
      {"dfs.write.packet.size", "dfs.client-write-packet-size"},
      {"fs.default.name", "fs.defaultFS"},
      {"io.bytes.per.checksum", "dfs.bytes-per-checksum"},
  });
  key = trim(key);
  for (const auto& [old_name, name] : renamed) {
    if (key == old_name) return name;
  }
  return key;
}

}  // namespace

void Configuration::add_file(const std::string& path) {
  for (Property& property : read_site_file(path)) {
    Setting& setting = settings_[std::string(current_name(property.name))];
    if (property.value && !setting.is_final) {
      setting.value = std::move(property.value);
      setting.source = std::move(property.file);
    }
    setting.is_final = setting.is_final || property.is_final;
  }
  files_.push_back(path);
}

void Configuration::set(std::string_view key, std::string_view value, std::string_view source) {
  settings_[std::string(current_name(key))] = {
      .value = std::string(value), .source = std::string(source), .is_final = true};
}

std::vector<Configuration::Origin> Configuration::origins() const {
  std::vector<Origin> origins;
  for (const auto& [key, setting] : settings_) {
    if (!setting.value) continue;
    origins.push_back(
        {.key = key, .value = std::string(trim(*setting.value)), .source = setting.source});
  }
  return origins;
}

const Configuration::Setting* Configuration::find(std::string_view key) const {
  const auto found = settings_.find(current_name(key));
  return found != settings_.end() ? &found->second : nullptr;
}

std::optional<std::string> Configuration::get(std::string_view key) const {
  const Setting* setting = find(key);
  if (setting == nullptr || !setting->value) return std::nullopt;
  const auto expanded = expand_variables(*setting->value, [this](std::string_view name) {
    const Setting* other = find(name);
    return other != nullptr ? other->value : std::nullopt;
  });
  if (!expanded) {
    fail(ErrorCode::configuration, "{} (from {}): too many variables; do they form a circle?", key,
         setting->source);
  }
  return std::string(trim(*expanded));
}

template <class Parse>
auto Configuration::get_parsed(std::string_view key, std::string_view expected, Parse parse) const {
  return get(key).transform([&](const std::string& text) {
    if (const auto value = parse(text)) return *value;
    // The value is shown before expansion, since a variable may hold a secret.
    const Setting& setting = *find(key);
    const std::string shown =
        looks_secret(key) ? "its value" : fmt::format("\"{}\"", trim(setting.value.value_or("")));
    fail(ErrorCode::configuration, "{} (from {}): {} is not {}", key, setting.source, shown,
         expected);
  });
}

std::vector<std::string> Configuration::keys_under(std::string_view prefix) const {
  std::vector<std::string> keys;
  for (const auto& [key, setting] : settings_) {
    if (key.starts_with(prefix) && setting.value) keys.push_back(key);
  }
  return keys;
}

std::vector<std::string> Configuration::get_list(std::string_view key) const {
  std::string text = get(key).value_or("");
  std::ranges::replace(text, '\n', ',');
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

bool Configuration::get_bool(std::string_view key, bool fallback) const {
  const std::string text = to_lower(get(key).value_or(""));
  return text == "true" || (text != "false" && fallback);
}

std::optional<std::int64_t> Configuration::get_integer(std::string_view key) const {
  return get_parsed(key, "a whole number", integer_value);
}

std::optional<double> Configuration::get_real(std::string_view key) const {
  return get_parsed(key, "a number", real_value);
}

std::optional<std::int64_t> Configuration::get_size(std::string_view key) const {
  return get_parsed(key, "a size such as 65536 or 128m", size_value);
}

std::optional<std::chrono::milliseconds> Configuration::get_duration(
    std::string_view key, std::chrono::milliseconds unit) const {
  return get_parsed(key, "a duration such as 500ms or 30s",
                    [&](std::string_view text) { return duration_value(text, unit); });
}

std::uint16_t Configuration::umask() const {
  return get_parsed("fs.permissions.umask-mode",
                    "a umask such as 027 or u=rwx,g=rx,o=", umask_value)
      .value_or(022);
}

}  // namespace howdah::hadoop
