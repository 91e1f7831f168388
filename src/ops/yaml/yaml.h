// YAML as a plain tree. The parser is a module, so a run that reads no YAML does not load it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/module.h"

namespace howdah {

struct YamlNode {
  enum class Kind : std::uint8_t { null, text, list, map };

  /// Its key, if it is in a map. A map may hold a key twice.
  std::string key;
  Kind kind = Kind::null;
  std::string text;
  std::vector<YamlNode> children;
  /// From 1. In a map, that of its key.
  int line = 0;
};

struct YamlParser {
  static constexpr ModuleName module{.name = "yaml", .revision = 1, .purpose = "YAML files"};

  virtual ~YamlParser() = default;
  /// One document. Errors are `configuration`, and start with "`file`:LINE: ".
  virtual Result<YamlNode> parse(std::string_view text, std::string_view file) = 0;
};

YamlNode parse_yaml(std::string_view text, std::string_view file);

/// The lines of a member of a map, in block style.
std::string format_yaml_member(const YamlNode& member, std::size_t indent);

/// Whether the two differ in nothing but layout.
bool same_content(const YamlNode& one, const YamlNode& other);

}  // namespace howdah
