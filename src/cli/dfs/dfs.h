// Hadoop's shell: `howdah dfs`, `hdfs dfs` and `hadoop fs`. See docs/commands/dfs.md.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace howdah::cli::dfs {

/// Whether the program's arguments are for `run_shell`: "dfs", and no mere "--help" after it.
inline bool is_for_shell(std::span<const std::string> arguments) {
  return !arguments.empty() && arguments[0] == "dfs" &&
         (arguments.size() < 2 || (arguments[1] != "--help" && arguments[1] != "-h"));
}

/// Runs the words after "dfs", and gives the exit status.
int run_shell(std::span<const std::string> words);

/// The program's arguments, without its name. Under the names `hdfs` and `hadoop` they are those of
/// `howdah dfs`; for any other subcommand the real program takes this process's place.
std::vector<std::string> arguments_by_name(std::span<char*> argv);

}  // namespace howdah::cli::dfs
