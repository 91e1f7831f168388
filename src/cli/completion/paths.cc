#include "cli/completion/paths.h"

#include "connection/connections.h"
#include "connection/uri.h"
#include "ops/walk/walker.h"

namespace howdah::cli {
namespace {

constexpr std::size_t max_paths = 1000;

}  // namespace

std::vector<std::string> paths_starting_with(const Client& client, std::string_view typed) {
  const bool has_scheme = !parse_uri(typed).scheme.empty();
  const std::size_t name_at = typed.contains('/') ? typed.rfind('/') + 1
                              : has_scheme        ? typed.find(':') + 1
                                                  : 0;
  const std::string directory(typed.substr(0, name_at));
  const std::string_view start = typed.substr(name_at);
  // What follows is a host's name, and half of one must not be contacted.
  if (directory.ends_with("://")) return {};

  const auto never = [](const WalkStep&) { return false; };
  Walker walker(client.connections().resolve(directory.ends_with('/') ? directory : directory + ".",
                                             Intent::read),
                {.enter = never});
  std::vector<std::string> paths;
  while (const WalkStep* step = walker.next()) {
    const std::string& name = step->entry.name;
    if (step->depth == 0 || (start.empty() && name.starts_with('.'))) continue;
    if (!name.starts_with(start)) {
      // In name order, the matches stand together.
      if (!paths.empty()) break;
      continue;
    }
    if (paths.size() == max_paths) {
      // This keeps the shell from filling in what only the first ones have in common.
      paths.emplace_back(typed);
      break;
    }
    paths.push_back(directory + name + (step->is_directory() ? "/" : ""));
  }
  return paths;
}

}  // namespace howdah::cli
