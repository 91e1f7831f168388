#pragma once

#include <span>
#include <string>

#include "cli/flags.h"
#include "ops/options/binding.h"

namespace howdah::cli {

/// Sorts a command's arguments by option, leaving each text as it was typed. Throws `usage`, and
/// repeats no value in the message: a misplaced one may be a secret.
OptionValues parse_arguments(const std::vector<FlagGroup>& groups,
                             std::span<const std::string> arguments);

}  // namespace howdah::cli
