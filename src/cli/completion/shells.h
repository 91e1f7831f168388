// Each shell's script only hands the line to `howdah __complete`, so it never goes out of date.
#pragma once

#include <string_view>

#include "base/output.h"

namespace howdah::cli {

/// Throws `usage` for an unknown shell.
std::string_view completion_script(std::string_view shell);

/// Prints what the end of `line` may become, each with a NUL after it. Bash's candidates replace
/// `tail`, the end of the line, and are quoted; the other shells take whole words and quote them.
/// One empty candidate tells the shell to complete a file of its own.
///
/// It prints no error, and ends the process if a server takes too long.
void answer_shell(std::string_view shell, std::string_view line, std::string_view tail,
                  Output& out);

}  // namespace howdah::cli
