#include "cli/command.h"

namespace howdah::cli {

std::span<const RegisteredCommand> registered_commands() {
  static const std::vector<RegisteredCommand> commands{
      // Looking.
      {"list", list_command},
      {.name = "info", .make = info_command},
      // Removing.
      {"delete", delete_command},
      {"restore", restore_command},
      // Writing.
      {.name = "write", .make = write_command},
      // Rows.
      {"extract", extract_command},
      {"load", load_command},
  };
  return commands;
}

}  // namespace howdah::cli
