// Every option that a command takes: its own, and those that commands share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace howdah::cli {

struct FlagGroup {
  std::string_view title;
  std::vector<OptionSpec> specs;
};

/// As `display_name`, with any short form: "-v, --verbose".
std::string flag_names(const OptionSpec& spec);

std::vector<FlagGroup> flag_groups(const Command& command);

}  // namespace howdah::cli
