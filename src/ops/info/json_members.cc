#include "ops/info/json_members.h"

#include <array>
#include <vector>

#include "base/path.h"
#include "connection/uri.h"

namespace howdah {
namespace {

/// The names of one of NiFi's fields: in content, and as an attribute.
struct NifiName {
  std::string_view key;
  std::string_view attribute;
};

constexpr auto nifi_names = std::to_array<NifiName>({
    {.key = "objectName", .attribute = "hdfs.objectName"},
    {.key = "path", .attribute = "hdfs.path"},
    {.key = "type", .attribute = "hdfs.type"},
    {.key = "owner", .attribute = "hdfs.owner"},
    {.key = "group", .attribute = "hdfs.group"},
    {.key = "lastModified", .attribute = "hdfs.lastModified"},
    {.key = "length", .attribute = "hdfs.length"},
    {.key = "replication", .attribute = "hdfs.replication"},
    {.key = "countFiles", .attribute = "hdfs.count.files"},
    {.key = "countDirs", .attribute = "hdfs.count.dirs"},
    {.key = "permissions", .attribute = "hdfs.permissions"},
    {.key = "status", .attribute = "hdfs.status"},
    {.key = "content", .attribute = "hdfs.full.tree"},
});

/// The fields up to `permissions`, in the order of `nifi_names`. Every value is a string.
void write_nifi_fields(JsonWriter& json, const InfoItem& item, std::string_view NifiName::* name) {
  const Entry& entry = item.entry;
  std::size_t next = 0;
  const auto text = [&](std::string_view value) { json.field(nifi_names.at(next++).*name, value); };
  const auto number = [&](auto value) {
    const fmt::format_int digits(value);
    text({digits.data(), digits.size()});
  };
  // NiFi has no null: a directory that was not entered is one empty directory.
  const TreeTotals totals = item.totals.value_or(TreeTotals{.size = entry.size, .directories = 1});

  text(entry.name);
  text(parent_path(parse_uri(entry.path).path));
  text(type_name(entry.type));
  text(entry.owner);
  text(entry.group);
  number(entry.modified.value_or(Timestamp()).time_since_epoch().count());
  number(totals.size);
  number(entry.replication.value_or(0));
  if (entry.type == EntryType::directory) {
    number(totals.files);
    number(totals.directories);
  } else {
    next += 2;
  }
  text(permissions_text(entry.permissions.value_or(0) & 0777U));
}

std::vector<std::string_view> nifi_keys(std::string_view NifiName::* name) {
  std::vector<std::string_view> keys{"status"};
  for (const NifiName& each : nifi_names) keys.push_back(each.*name);
  return keys;
}

std::vector<std::string_view> own_keys() {
  std::vector<std::string_view> keys{"status", "content", "files", "directories", "unreadable"};
  keys.insert(keys.end(), entry_keys.begin(), entry_keys.end());
  return keys;
}

}  // namespace

void write_leading_members(JsonWriter& json, const InfoItem& item, InfoFormat format) {
  if (format == InfoFormat::jsonl) {
    json.entry_fields(item.entry, /*with_size=*/item.entry.type != EntryType::directory);
    return;
  }
  write_nifi_fields(json, item, &NifiName::key);
  if (item.error != nullptr) {
    json.field("status", "Couldn't list directory: " + item.error->message());
  }
}

void write_trailing_members(JsonWriter& json, const InfoItem& item, InfoFormat format) {
  if (format != InfoFormat::jsonl || item.entry.type != EntryType::directory) return;
  const auto total = [&](std::uint64_t TreeTotals::* field) {
    return item.totals.transform([&](const TreeTotals& totals) { return totals.*field; });
  };
  json.field("size", total(&TreeTotals::size))
      .field("files", total(&TreeTotals::files))
      .field("directories", total(&TreeTotals::directories));
  if (item.unreadable.empty()) return;
  json.key("unreadable").begin_array();
  for (const std::string& path : item.unreadable) json.value(path);
  json.end_array();
  if (item.error != nullptr) json.field("error", *item.error);
}

void write_nifi_attributes(JsonWriter& json, const InfoItem& item) {
  write_nifi_fields(json, item, &NifiName::attribute);
  std::string paths;
  for (const std::string& path : item.unreadable) {
    paths.append(paths.empty() ? "" : ",").append(parse_uri(path).path);
  }
  if (!paths.empty()) json.field("hdfs.status", paths);
}

std::span<const std::string_view> info_keys(InfoFormat format) {
  static const auto own = own_keys();
  static const auto content = nifi_keys(&NifiName::key);
  static const auto attributes = nifi_keys(&NifiName::attribute);
  if (format == InfoFormat::jsonl) return own;
  return format == InfoFormat::nifi_content ? content : attributes;
}

}  // namespace howdah
