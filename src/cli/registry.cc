#include "cli/command.h"

namespace howdah::cli {

std::span<const RegisteredCommand> registered_commands() {
  static const std::vector<RegisteredCommand> commands{
      // Looking.
      {.name = "list", .make = list_command, .only_reads = true},
      {.name = "info", .make = info_command, .only_reads = true},
      // Removing.
      {.name = "delete", .make = delete_command},
      {.name = "restore", .make = restore_command},
      // Writing.
      {.name = "write", .make = write_command},
      {.name = "copy", .make = copy_command},
      // Rows.
      {.name = "extract", .make = extract_command, .only_reads = true},
      {.name = "load", .make = load_command},
      {.name = "splits", .make = splits_command},
      // Hadoop's shell.
      {.name = "dfs", .make = dfs_command},
      // Jobs.
      {.name = "run", .make = run_command},
      {.name = "spread", .make = spread_command},
      // Clusters.
      {.name = "token", .make = token_command},
      {.name = "connection", .make = connection_command},
      {.name = "doctor", .make = doctor_command},
  };
  return commands;
}

}  // namespace howdah::cli
