#pragma once

#include <optional>
#include <string>
#include <vector>

namespace howdah::hadoop {

struct Property {
  std::string name;
  /// An empty value counts as none.
  std::optional<std::string> value;
  bool is_final = false;
  /// The file that holds it.
  std::string file;
};

/// The properties of an XML file such as core-site.xml, in order, with those of the local files
/// that it includes. Throws `configuration`.
std::vector<Property> read_site_file(const std::string& path);

}  // namespace howdah::hadoop
