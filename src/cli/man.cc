#include "cli/man.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/error.h"
#include "base/own_file.h"
#include "base/side_file.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/help.h"

namespace howdah::cli {
namespace {

/// Text that roff prints as it is, so that an example can be copied from the page.
std::string escaped(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    // clang-format off
    switch (c) {
      case '\\': roff += "\\e";    break;
      case '-':  roff += "\\-";    break;
      case '\'': roff += "\\(aq";  break;
      case '`':  roff += "\\(ga";  break;
      case '^':  roff += "\\(ha";  break;
      case '~':  roff += "\\(ti";  break;
      default:   roff += c;
    }
    // clang-format on
  }
  return roff;
}

std::string upper(std::string_view text) {
  std::string capitals(text);
  for (char& c : capitals) c = static_cast<char>(std::toupper(c));
  return capitals;
}

std::string section(std::string_view title) { return fmt::format(".SH {}\n", upper(title)); }

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", escaped(term), escaped(meaning));
}

std::string head(std::string_view name, std::string_view summary, std::string_view usage) {
  return fmt::format(".TH {} 1 \"\" \"howdah " HOWDAH_VERSION
                     "\" \"howdah manual\"\n.nh\n.ad l\n"
                     ".SH NAME\n{} \\- {}\n.SH SYNOPSIS\n{}\n",
                     escaped(upper(name)), escaped(name), escaped(summary), escaped(usage));
}

/// See `program_details` for the form of `text`.
std::string body(std::string_view text) {
  std::string roff;
  bool is_verbatim = false;
  bool starts_paragraph = false;
  for (const std::string_view line : split(trim(text), '\n')) {
    const bool indented = line.starts_with("  ");
    if (std::exchange(is_verbatim, indented) != indented) roff += indented ? ".nf\n" : ".fi\n";
    if (line.empty()) {
      starts_paragraph = true;
    } else if (is_heading(line)) {
      roff += section(line.substr(0, line.size() - 1));
      starts_paragraph = false;
    } else {
      if (std::exchange(starts_paragraph, false)) roff += ".PP\n";
      roff += escaped(line.substr(indented ? 2 : 0)) + "\n";
    }
  }
  return roff + (is_verbatim ? ".fi\n" : "");
}

}  // namespace

std::string program_man_page() {
  std::string page =
      head("howdah", "HDFS without a JVM", "howdah COMMAND [OPTIONS]") + section("Commands");
  for (const RegisteredCommand& command : registered_commands()) {
    page += item(fmt::format("howdah-{}(1)", command.name), command.make().summary);
  }
  return page + body(program_details);
}

std::string command_man_page(std::string_view name, const Command& command) {
  std::string page =
      head(fmt::format("howdah-{}", name), command.summary, command_usage(name, command)) +
      section("Description") + body(command_details(command));
  for (const FlagGroup& group : flag_groups(command)) {
    if (!group.specs.empty()) page += section(group.title);
    for (const OptionSpec& spec : group.specs) page += item(option_usage(spec), spec.help);
  }
  return page + section("See also") + ".BR howdah (1)\n";
}

void write_man_pages(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(own_file(directory), error);
  if (error) throw system_error(error.value(), directory);
  const auto write = [&](std::string_view name, std::string_view page) {
    SideFile(fmt::format("{}/{}.1", directory, name), SideFile::Access::by_umask, -1).write(page);
  };
  write("howdah", program_man_page());
  for (const RegisteredCommand& command : registered_commands()) {
    write(fmt::format("howdah-{}", command.name), command_man_page(command.name, command.make()));
  }
}

}  // namespace howdah::cli
