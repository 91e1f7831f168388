#include "cli/dfs/destination.h"

#include "base/path.h"

namespace howdah::cli::dfs {

Item take_destination(Shell& shell) {
  if (shell.arguments.words.size() < 2) return shell.paths.named(".");
  const std::string argument = shell.arguments.take_last();
  std::vector<Item> matches = shell.paths.expand(shell.paths.start(argument));
  if (matches.size() > 1) refuse(argument, "Too many matches");
  return std::move(matches.front());
}

void check_destination(const Item& destination, std::size_t sources, bool overwrites) {
  if (sources > 1) {
    destination.require_existing();
    if (!destination.is_directory()) refuse(destination.shown, is_no_directory);
  } else if (!destination.exists) {
    destination.require_parent();
  } else if (!destination.is_directory() && !overwrites) {
    refuse(destination.shown, file_exists);
  }
}

Item target_for(const Item& source, const Item& destination) {
  const bool goes_inside = destination.is_directory() || destination.looks_like_directory();
  if (goes_inside && !destination.is_directory()) {
    refuse(destination.shown, destination.exists ? is_no_directory : no_such_file);
  }
  Item target = goes_inside ? destination.child(base_name(source.at.path)) : destination;
  const Location from = real_location(source.at);
  const Location to = real_location(target.at);
  if (source.is_directory() && from.store == to.store && is_within(to.path, from.path)) {
    target.look_up();  // Java reports a lack of rights first.
    const bool is_same = to.path == from.path;
    refuse(fmt::format("`{}' to `{}': {}", source.shown,
                       is_same ? target.qualified() : target.shown,
                       is_same ? "are identical" : "is a subdirectory of itself"));
  }
  return target;
}

}  // namespace howdah::cli::dfs
