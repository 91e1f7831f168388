#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "ops/yaml/yaml.h"

namespace howdah {

/// connections.yaml as it was when this was made. It knows the outline, and not what an entry
/// holds:
///
///     version: 1
///     connections:
///       NAME: ...
class ConnectionFile {
 public:
  /// A missing file has no entries. Throws `configuration`, with the line, for a wrong outline.
  explicit ConnectionFile(std::string path);

  /// Keeps other writers away until it is closed. Readers need none, since `save` is atomic.
  [[nodiscard]] static Descriptor lock(const std::string& path);

  [[nodiscard]] const std::vector<YamlNode>& entries() const { return entries_; }
  /// In any letter case; null if there is none.
  [[nodiscard]] const YamlNode* find(std::string_view name) const;

  /// Writes the file without the entry `name`, and with `replacement` at its end. The rest of the
  /// text, comments included, stays as it is wherever the file is in block style.
  void save(std::string_view name, const std::optional<YamlNode>& replacement) const;

 private:
  [[nodiscard]] std::string edited(const YamlNode* dropped,
                                   const std::optional<YamlNode>& added) const;

  std::string path_;
  std::string text_;
  std::vector<YamlNode> entries_;
};

/// A `configuration` error about a line of `file`.
Error error_at(std::string_view file, const YamlNode& node, std::string_view message);

/// Throws unless `node` is empty, or a map with no key twice.
void require_map(std::string_view file, const YamlNode& node);

}  // namespace howdah
