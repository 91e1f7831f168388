#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "cli/flags.h"
#include "cli/terminal.h"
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
  std::string text = "  " + option_usage(spec);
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

std::string with_bold_headings(std::string_view text, bool color) {
  std::string bold;
  for (const std::string_view line : split(trim(text), '\n')) {
    bold += styled(line, "1", color && is_heading(line)) + "\n";
  }
  return bold;
}

}  // namespace

const std::string_view program_details = R"(
Paths:
  hdfs://cluster/a    on that cluster
  /a, a               on the cluster that $HADOOP_CONF_DIR, --conf or --fs names
  prod:/a             on the saved connection prod
  file:/a, ./a        local

Exit status:
  0 done, 1 something failed, 2 wrong usage or settings, 3 no such path, 128 + N signal N

Help:
  howdah COMMAND --help               a command's options and examples
  howdah help --man [COMMAND]         a man page; --man-dir DIR writes them all
  howdah completion bash|zsh|fish     a script that completes commands, flags and remote paths
  howdah --version
)";

bool is_heading(std::string_view line) {
  return line.ends_with(':') && !line.starts_with(' ') && std::ranges::count(line, ' ') < 2;
}

std::string option_usage(const OptionSpec& spec) {
  std::string text = flag_names(spec);
  if (!spec.positional && spec.kind != ValueKind::flag) text += " " + value_name(spec);
  return spec.is_list ? text + "..." : text;
}

std::string command_usage(std::string_view name, const Command& command) {
  std::string text = fmt::format("howdah {} [OPTIONS]", name);
  const std::vector<FlagGroup> groups = flag_groups(command);
  for (const OptionSpec& spec : groups.front().specs) {
    if (!spec.positional) continue;
    const std::string operand = option_usage(spec);
    text += spec.required ? fmt::format(" {}", operand) : fmt::format(" [{}]", operand);
  }
  return text;
}

std::string command_details(const Command& command) {
  std::string text(trim(command.details));
  const std::size_t examples = text.rfind("\n\n  ");
  if (examples != std::string::npos && !text.contains("\nExamples:\n")) {
    text.insert(examples + 2, "Examples:\n");
  }
  return text;
}

std::string program_help(bool color) {
  std::string text = "howdah: HDFS without a JVM\n\nUsage: howdah COMMAND [OPTIONS]\n\nCommands:\n";
  for (const RegisteredCommand& command : registered_commands()) {
    text += fmt::format("  {:<12}{}\n", command.name, command.make().summary);
  }
  return with_bold_headings(text.append(program_details), color);
}

std::string command_help(std::string_view name, const Command& command, bool color) {
  std::string text = fmt::format("{}\n\nUsage: {}\n\n{}\n", command.summary,
                                 command_usage(name, command), command_details(command));
  for (const FlagGroup& group : flag_groups(command)) {
    if (group.specs.empty()) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const OptionSpec& spec : group.specs) text += option_help(spec);
  }
  return with_bold_headings(text, color);
}

}  // namespace howdah::cli
