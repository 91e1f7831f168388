#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace howdah {

/// One property of a Hadoop site file. `value` and `more` are XML.
inline std::string property_xml(std::string_view name, std::string_view value,
                                std::string_view more = {}) {
  return fmt::format("<property><name>{}</name><value>{}</value>{}</property>\n", name, value,
                     more);
}

inline std::string site_xml(std::string_view content) {
  return fmt::format(
      "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n{}</configuration>\n",
      content);
}

}  // namespace howdah
