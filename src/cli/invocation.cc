#include "cli/invocation.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "connection/connections.h"
#include "ops/connection/entry.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

std::string_view choose_format(const Command& command, const OptionValues& values, bool terminal) {
  if (command.formats.empty()) return {};
  const std::optional<std::string> given = last_value(values, "format");
  if (!given) return terminal ? "table" : "jsonl";
  try {
    return command.formats[parse_choice(*given, command.formats)];
  } catch (const Error& error) {
    throw error.about("--format");
  }
}

void refuse_message_options(const OptionValues& values) {
  for (const OptionSpec& spec : message_declaration().specs()) {
    if (values.contains(spec.name)) {
      fail(ErrorCode::usage, "{} concerns messages; add --stdin", display_name(spec));
    }
  }
}

/// One client serves all messages. In a -D setting, ${name} is Hadoop's own variable.
void refuse_client_templates(const OptionValues& values) {
  for (const OptionSpec& spec : client_declaration().specs()) {
    if (spec.name != "D" && last_value(values, spec.name).value_or("").contains("${")) {
      fail(ErrorCode::usage, "{} holds for the whole run, so it cannot take a message's header",
           display_name(spec));
    }
  }
}

/// The first option given that a saved connection has its own value for; empty if there is none.
std::string option_beside_connections(const OptionValues& values) {
  for (const OptionSpec& spec : client_declaration().specs()) {
    const auto given = values.find(spec.name);
    if (given == values.end() || spec.name == "retries" || spec.name == "retry-interval") continue;
    if (spec.name != "D") return display_name(spec);
    if (!std::ranges::all_of(given->second, reaches_connections)) return "a -D setting";
  }
  return {};
}

}  // namespace

std::optional<std::string> last_value(const OptionValues& values, std::string_view name) {
  const auto given = values.find(name);
  return given == values.end() ? std::nullopt : std::optional(given->second.back());
}

Invocation::Invocation(const Command& command, OptionValues values, Console& console,
                       Report& report)
    : command_(&command),
      values_(std::move(values)),
      console_(&console),
      report_(&report),
      client_(options(client_declaration())),
      format_(choose_format(command, values_, console.out_is_terminal())),
      reads_messages_(command.always_reads_messages ||
                      parse_flag(last_value(values_, "stdin").value_or("false"))),
      rows_([this](std::string_view lines) { print_rows(lines); }) {
  // `write --lines` has messages too.
  if (reads_messages_ || values_.contains("lines")) {
    refuse_client_templates(values_);
  } else if (command.takes_messages) {
    refuse_message_options(values_);
  }
}

LineInput& Invocation::input() { return input_ ? *input_ : input_.emplace(STDIN_FILENO); }

MessageRouter& Invocation::router() {
  if (router_) return *router_;
  MessageRouter::Hooks hooks{
      .on_first_failure = [this](const Error& error) { failed(error); },
      .hide_secrets = [this](const Error& error) { return console_->secrets().hide(error); }};
  return router_.emplace(options(message_declaration()), results(), STDIN_FILENO, std::move(hooks));
}

void Invocation::note(std::string_view text) {
  // On a terminal, what was printed before the note should stand before it.
  if (out_is_terminal()) {
    rows_.flush();
    out().flush();
  }
  console_->note(text);
}

void Invocation::failed(const Error& error) {
  if (!report_->error) report_->error = error;
  note(error.message());
}

void Invocation::finish() {
  if (router_) router_->flush();
  rows_.flush();
  out().flush();
  if (router_ && router_->failures() > 1) {
    note(fmt::format("{} messages failed", router_->failures()));
  }
  if (const std::string option = option_beside_connections(values_); !option.empty()) {
    for (const std::string& name : client_.connections().sole_connections()) {
      note(fmt::format("{} was not used: the connection {} has its own cluster and identity",
                       option, name));
    }
  }
}

void Invocation::print_rows(std::string_view lines) {
  Message result;
  for (const std::string_view line : split(lines, '\n')) {
    if (line.empty()) continue;
    result.parse(line);
    out().buffer().append(command_->table_row(result)).append("\n");
  }
  out().flush();
}

}  // namespace howdah::cli
