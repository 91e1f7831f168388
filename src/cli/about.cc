#include "cli/about.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "cli/completion/shells.h"
#include "cli/help.h"
#include "cli/man.h"
#include "cli/terminal.h"

namespace howdah::cli {
namespace {

void help(std::vector<std::string> words, Output& out) {
  if (std::ranges::contains(words, "--man-dir")) {
    if (words.size() != 2 || words[0] != "--man-dir" || words[1].empty()) {
      fail(ErrorCode::usage, "write: howdah help --man-dir DIR");
    }
    return write_man_pages(words[1]);
  }
  const bool as_man = std::erase(words, "--man") > 0;
  const bool color = shows_color(STDOUT_FILENO);
  if (words.empty() ||
      std::ranges::contains(std::array{"--help", "help", "completion"}, words[0])) {
    return out.write(as_man ? program_man_page() : program_help(color));
  }
  const Command command = find_command(words[0]).make();
  out.write(as_man ? command_man_page(words[0], command) : command_help(words[0], command, color));
}

}  // namespace

const RegisteredCommand& find_command(std::string_view name) {
  const auto commands = registered_commands();
  const auto found = std::ranges::find(commands, name, &RegisteredCommand::name);
  if (found != commands.end()) return *found;
  if (name.starts_with('-')) {
    fail(ErrorCode::usage, "the command comes first, then its options; see 'howdah --help'");
  }
  fail(ErrorCode::usage, "there is no command '{}'; see 'howdah --help'", name);
}

bool answer_about_program(std::span<const std::string> arguments, Output& out) {
  const std::string& first = arguments.front();
  const std::span<const std::string> rest = arguments.subspan(1);
  if (first == "--version") {
    out.write("howdah " HOWDAH_VERSION "\n");
  } else if (first == "--help" || first == "-h" || first == "help") {
    help({rest.begin(), rest.end()}, out);
  } else if (first == "completion" && std::ranges::contains(rest, "--help")) {
    help({}, out);
  } else if (first == "completion") {
    out.write(completion_script(rest.size() == 1 ? rest[0] : ""));
  } else if (first == "__complete" && rest.size() == 3) {
    answer_shell(rest[0], rest[1], rest[2], out);
  } else {
    return false;
  }
  return true;
}

}  // namespace howdah::cli
