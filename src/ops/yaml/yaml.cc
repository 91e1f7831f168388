#include "ops/yaml/yaml.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace howdah {
namespace {

/// Bare where that is plainly safe. Otherwise as JSON, which YAML includes.
std::string scalar(std::string_view text) {
  const std::string lower = to_lower(text);
  if (!text.empty() && lower != "null" && !text.starts_with('-') &&
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_./") == std::string::npos) {
    return std::string(text);
  }
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

/// What follows a key's colon or an item's dash.
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth.
std::string format_value(const YamlNode& node, std::size_t indent) {
  if (node.kind == YamlNode::Kind::null) return "\n";
  if (node.kind == YamlNode::Kind::text) return fmt::format(" {}\n", scalar(node.text));
  const bool is_map = node.kind == YamlNode::Kind::map;
  if (node.children.empty()) return is_map ? " {}\n" : " []\n";
  std::string lines = "\n";
  for (const YamlNode& child : node.children) {
    lines.append(indent, ' ').append(is_map ? scalar(child.key) + ":" : "-");
    lines.append(format_value(child, indent + 2));
  }
  return lines;
}

}  // namespace

YamlNode parse_yaml(std::string_view text, std::string_view file) {
  return unwrap(load_module<YamlParser>().parse(text, file));
}

std::string format_yaml_member(const YamlNode& member, std::size_t indent) {
  return fmt::format("{:{}}{}:{}", "", indent, scalar(member.key),
                     format_value(member, indent + 2));
}

bool same_content(const YamlNode& one, const YamlNode& other) {
  return one.key == other.key && format_value(one, 0) == format_value(other, 0);
}

}  // namespace howdah
