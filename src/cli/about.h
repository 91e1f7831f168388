// What the program says about itself: its version, help, man pages and completion.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/output.h"
#include "cli/command.h"

namespace howdah::cli {

/// Throws `usage` if there is none.
const RegisteredCommand& find_command(std::string_view name);

/// If the arguments, of which there is at least one, ask for any of that: answers and returns true.
bool answer_about_program(std::span<const std::string> arguments, Output& out);

}  // namespace howdah::cli
