#include "ops/table/partition_name.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/text.h"
#include "net/url.h"

namespace howdah::table {
namespace {

constexpr std::string_view null_name = "__HIVE_DEFAULT_PARTITION__";

/// The bytes that Hive escapes.
constexpr auto is_awkward = [] {
  std::array<bool, 256> table{};
  for (std::size_t control = 0; control < ' '; ++control) table[control] = true;
  for (const unsigned char mark : std::string_view("\"#%'*/:=?\\\x7f{[]^")) table[mark] = true;
  return table;
}();

void append_escaped(std::string& name, std::string_view text, bool escape_first) {
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::exchange(escape_first, false) || is_awkward[code]) {
      fmt::format_to(std::back_inserter(name), "%{:02X}", code);
    } else {
      name += byte;
    }
  }
}

}  // namespace

std::string partition_name_start(std::string_view key) {
  std::string name;
  // Readers would pass over a hidden directory.
  append_escaped(name, key, key.starts_with('_') || key.starts_with('.'));
  return name += '=';
}

void append_partition_value(std::string& name, std::optional<std::string_view> value) {
  if (!value) {
    name += null_name;
    return;
  }
  append_escaped(name, *value, *value == null_name);
}

std::vector<PartitionValue> parse_partitions(std::string_view directories) {
  std::vector<PartitionValue> values;
  for (const std::string_view name : split(directories, '/')) {
    if (!is_partition_name(name)) continue;
    const std::size_t equals = name.find('=');
    const std::string_view value = name.substr(equals + 1);
    // As in Hive, a "%" that starts no escape stands for itself.
    values.push_back({.key = net::percent_decode(name.substr(0, equals))});
    if (value != null_name) values.back().value = net::percent_decode(value);
  }
  return values;
}

}  // namespace howdah::table
