#include "cli/command.h"

namespace howdah::cli {

std::span<const RegisteredCommand> registered_commands() {
  static const std::vector<RegisteredCommand> commands{
      // Looking.
      // Removing.
      // Writing.
      // Rows.
  };
  return commands;
}

}  // namespace howdah::cli
