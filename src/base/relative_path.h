#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// What comes before the last '/' of a relative path or a key; empty if it has none.
inline std::string parent_of(std::string_view relative) {
  const std::size_t slash = relative.rfind('/');
  return std::string(relative.substr(0, slash == std::string_view::npos ? 0 : slash));
}

}  // namespace howdah
