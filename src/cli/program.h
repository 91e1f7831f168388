#pragma once

#include <span>
#include <string>

namespace howdah::cli {

/// Runs the command that `arguments` name, and gives the exit status.
int run_program(std::span<const std::string> arguments);

}  // namespace howdah::cli
