#include "cli/command.h"

namespace howdah::cli {

std::span<const RegisteredCommand> registered_commands() {
  static const std::vector<RegisteredCommand> commands{
      // Looking.
      // Removing.
      // Writing.
      {.name = "write", .make = write_command},
      // Rows.
  };
  return commands;
}

}  // namespace howdah::cli
