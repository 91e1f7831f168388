#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "cli/flags.h"
#include "ops/options/binding.h"

namespace howdah::cli {
namespace {

constexpr std::size_t help_column = 28;
constexpr std::size_t line_width = 100;

std::string value_name(const OptionSpec& spec) {
  if (!spec.value_name.empty()) return std::string(spec.value_name);
  // clang-format off
  switch (spec.kind) {
    case ValueKind::text:          return "TEXT";
    case ValueKind::path:          return "PATH";
    case ValueKind::local_path:    return "FILE";
    case ValueKind::path_template: return "TEMPLATE";
    case ValueKind::glob:          return "GLOB";
    case ValueKind::regex:         return "REGEX";
    case ValueKind::flag:          return "";
    case ValueKind::number:        return "N";
    case ValueKind::duration:      return "DURATION";
    case ValueKind::choice:        return fmt::to_string(fmt::join(spec.choices, "|"));
  }
  // clang-format on
  std::unreachable();
}

std::string option_help(const OptionSpec& spec) {
  std::string text = "  " + display_name(spec);
  if (!spec.positional && spec.kind != ValueKind::flag) text += " " + value_name(spec);
  if (spec.is_list) text += "...";
  // A long name leaves no room, so its help starts on the next line.
  std::size_t column = line_width;
  if (text.size() + 1 < help_column) {
    column = help_column - 1;
    text.resize(column, ' ');
  }
  for (const std::string_view word : split(spec.help, ' ')) {
    if (column + 1 + word.size() > line_width) {
      column = help_column - 1;
      text.append("\n").append(column, ' ');
    }
    text.append(" ").append(word);
    column += 1 + word.size();
  }
  return text + "\n";
}

}  // namespace

std::string program_help() {
  std::string text = "howdah: HDFS without a JVM\n\nUsage: howdah COMMAND [OPTIONS]\n\nCommands:\n";
  for (const RegisteredCommand& command : registered_commands()) {
    text += fmt::format("  {:<10}{}\n", command.name, command.make().summary);
  }
  return text + R"(
Paths:
  hdfs://cluster/a    on that cluster
  /a, a               on the cluster that $HADOOP_CONF_DIR, --conf or --fs names
  file:/a, ./a        local

Exit status: 0 done, 1 something failed, 2 wrong usage or settings, 3 no such path.

'howdah COMMAND --help' describes a command, and 'howdah --version' gives the version.
)";
}

std::string command_help(std::string_view name, const Command& command) {
  const std::vector<FlagGroup> groups = flag_groups(command);
  std::string text = fmt::format("{}\n\nUsage: howdah {} [OPTIONS]", command.summary, name);
  for (const OptionSpec& spec : groups.front().specs) {
    if (!spec.positional) continue;
    const std::string operand = display_name(spec) + (spec.is_list ? "..." : "");
    text += spec.required ? fmt::format(" {}", operand) : fmt::format(" [{}]", operand);
  }
  text += "\n";
  if (!command.details.empty()) text += fmt::format("\n{}\n", trim(command.details));
  for (const FlagGroup& group : groups) {
    if (group.specs.empty()) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const OptionSpec& spec : group.specs) text += option_help(spec);
  }
  return text;
}

}  // namespace howdah::cli
