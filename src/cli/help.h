#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace howdah::cli {

/// What the program's help and its man page say after the list of commands. Lines that start with
/// two spaces stay as they are, and one that ends in a colon is a heading.
extern const std::string_view program_details;

bool is_heading(std::string_view line);

/// Such as "--glob GLOB..." or "PATH".
std::string option_usage(const OptionSpec& spec);
/// Such as "howdah list [OPTIONS] PATH".
std::string command_usage(std::string_view name, const Command& command);
/// Its `details`, with a heading above the examples.
std::string command_details(const Command& command);

std::string program_help(bool color = false);
std::string command_help(std::string_view name, const Command& command, bool color = false);

}  // namespace howdah::cli
