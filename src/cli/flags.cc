#include "cli/flags.h"

#include "ops/options/binding.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

FlagGroup message_flags() {
  FlagGroup group{.title = "Messages", .specs = message_declaration().specs()};
  group.specs.insert(group.specs.begin(),
                     {.name = "stdin",
                      .kind = ValueKind::flag,
                      .help = "Run once for each JSON object on standard input; ${key} in a path "
                              "or option then gives that object's key"});
  return group;
}

OptionSpec help_flag() {
  return {.name = "help", .kind = ValueKind::flag, .help = "Show this help"};
}

FlagGroup output_flags(const Command& command) {
  FlagGroup group{.title = "Output"};
  if (!command.formats.empty()) {
    group.specs.push_back({.name = "format",
                           .kind = ValueKind::choice,
                           .help = "How to print (default: table on a terminal, else jsonl)",
                           .choices = command.formats});
  }
  group.specs.push_back({.name = "report",
                         .kind = ValueKind::local_path,
                         .help = "Write the run's totals and error to this file, as JSON"});
  group.specs.push_back({.name = "verbose",
                         .kind = ValueKind::flag,
                         .help = "Tell of files read, connections, failovers and retries"});
  group.specs.push_back(help_flag());
  return group;
}

}  // namespace

std::string flag_names(const OptionSpec& spec) {
  const bool has_short = spec.name == "help" || spec.name == "verbose";
  return has_short ? fmt::format("-{}, --{}", spec.name.front(), spec.name) : display_name(spec);
}

std::vector<FlagGroup> flag_groups(const Command& command) {
  // Such a command reads its arguments itself.
  if (command.run == nullptr) return {{.title = "Options", .specs = {help_flag()}}};
  std::vector<FlagGroup> groups{{.title = "Options"}};
  for (const std::vector<OptionSpec>* specs : command.options) {
    groups[0].specs.insert(groups[0].specs.end(), specs->begin(), specs->end());
  }
  if (command.takes_messages) groups.push_back(message_flags());
  groups.push_back(output_flags(command));
  groups.push_back({.title = "Cluster", .specs = client_declaration().specs()});
  return groups;
}

}  // namespace howdah::cli
