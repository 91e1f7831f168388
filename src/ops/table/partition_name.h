// The names of Hive's partition directories: `key=value`, with awkward characters as %XX.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::table {

inline bool is_partition_name(std::string_view name) {
  const std::size_t equals = name.find('=');
  return equals != 0 && equals != std::string_view::npos;
}

/// The name up to and with its "=".
std::string partition_name_start(std::string_view key);

/// Adds the rest of the name, for a value or a null.
void append_partition_value(std::string& name, std::optional<std::string_view> value);

struct PartitionValue {
  std::string key;
  std::optional<std::string> value;
};

/// What the partition directories in a relative path stand for. Other names in it mean nothing.
std::vector<PartitionValue> parse_partitions(std::string_view directories);

}  // namespace howdah::table
