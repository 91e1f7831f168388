#include "cli/parse.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <ranges>

#include "base/error.h"

namespace howdah::cli {
namespace {

/// CLI11 takes "[...]" for a list and "--name=" for a name alone. A NUL, which no argument holds,
/// at the end of such an argument keeps it whole.
std::string shielded(std::string argument) {
  if (argument.ends_with(']') || argument.ends_with('=')) argument += '\0';
  return argument;
}

std::string unshielded(std::string value) {
  if (value.ends_with('\0')) value.pop_back();
  return value;
}

const CLI::Option* declare(CLI::App& app, const OptionSpec& spec, bool operand_first) {
  const std::string name = flag_names(spec);
  if (spec.kind == ValueKind::flag) return app.add_flag(name);
  return app.add_option(name)->take_all()->allow_extra_args(spec.takes_many && operand_first);
}

/// The arguments that belong to no option.
std::vector<std::string> operands(const CLI::App& app) {
  std::vector<std::string> found;
  bool options_ended = false;
  for (const std::string& argument : app.remaining()) {
    if (options_ended || !argument.starts_with('-') || argument == "-") {
      found.push_back(unshielded(argument));
    } else if (argument == "--") {
      options_ended = true;
    } else {
      fail(ErrorCode::usage, "there is no option {}", argument.substr(0, argument.find('=')));
    }
  }
  return found;
}

void assign_operands(const std::vector<std::string>& given, const std::vector<OptionSpec>& specs,
                     OptionValues& values) {
  auto next = given.begin();
  for (const OptionSpec& spec : specs) {
    if (!spec.positional || next == given.end()) continue;
    const auto end = spec.is_list ? given.end() : next + 1;
    values.emplace(spec.name, std::vector(next, end));
    next = end;
  }
  if (next != given.end() && !values.contains("help")) {
    fail(ErrorCode::usage,
         "{} more argument(s) than the command takes; quote a path or pattern that holds spaces "
         "or *",
         given.end() - next);
  }
}

}  // namespace

OptionValues parse_arguments(const std::vector<FlagGroup>& groups,
                             std::span<const std::string> arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const bool operand_first = !arguments.empty() && !arguments.front().starts_with('-');
  std::vector<std::pair<std::string_view, const CLI::Option*>> options;
  for (const FlagGroup& group : groups) {
    for (const OptionSpec& spec : group.specs) {
      if (!spec.positional) options.emplace_back(spec.name, declare(app, spec, operand_first));
    }
  }
  try {
    app.parse(arguments | std::views::reverse | std::views::transform(shielded) |
              std::ranges::to<std::vector>());
  } catch (const CLI::ParseError&) {
    // Values are not converted here, so only the last argument can be at fault.
    fail(ErrorCode::usage, "{} needs a value",
         arguments.back().substr(0, arguments.back().find('=')));
  }

  OptionValues values;
  for (const auto& [name, option] : options) {
    for (const std::string& text : option->results()) {
      values[std::string(name)].push_back(unshielded(text));
    }
  }
  assign_operands(operands(app), groups.front().specs, values);
  return values;
}

}  // namespace howdah::cli
