#include "base/path.h"

#include <algorithm>
#include <ranges>

namespace howdah {

std::string normalize_path(std::string_view path) {
  std::string normal;
  for (const auto range : std::views::split(path, '/')) {
    const std::string_view part(range);
    if (part == "..") {
      if (!normal.empty()) normal.resize(normal.rfind('/'));
    } else if (!part.empty() && part != ".") {
      normal.append("/").append(part);
    }
  }
  return normal.empty() ? "/" : normal;
}

std::string join_path(std::string_view directory, std::string_view relative) {
  std::string path;
  path.reserve(directory.size() + 1 + relative.size());
  path += directory;
  if (!directory.empty() && !relative.empty() && !directory.ends_with('/')) path += '/';
  path += relative;
  return path;
}

std::string_view parent_path(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_within(std::string_view path, std::string_view ancestor) {
  return path.starts_with(ancestor) &&
         (ancestor == "/" || path.size() == ancestor.size() || path[ancestor.size()] == '/');
}

}  // namespace howdah
