#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace howdah::cli {

std::string program_help();
std::string command_help(std::string_view name, const Command& command);

}  // namespace howdah::cli
