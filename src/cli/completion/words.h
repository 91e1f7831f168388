// A command line as a shell would split it, and text as bash must be given it. Nothing is ever
// expanded or run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::cli {

enum class Shell : std::uint8_t { bash, zsh, fish };

struct TypedLine {
  /// Without their quoting. The last one is being typed, and may be empty.
  std::vector<std::string> words{""};
  /// The quote that is open at the end: a single or double one, '$' for $'...', or 0.
  char quote = 0;
};

TypedLine split_line(std::string_view line, Shell shell);

/// `text` as it must be typed in bash, where `quote` is open and stays so.
std::string quote_for_bash(std::string_view text, char quote);

}  // namespace howdah::cli
