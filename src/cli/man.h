// Man pages, in roff, from what help is made of.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace howdah::cli {

std::string program_man_page();
std::string command_man_page(std::string_view name, const Command& command);

/// Writes howdah.1 and each howdah-COMMAND.1 into a local directory, which is made if missing.
void write_man_pages(const std::string& directory);

}  // namespace howdah::cli
