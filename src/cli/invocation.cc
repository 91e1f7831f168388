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

void expect_paths(const Command& command, const OptionValues& values, Connections& connections) {
  for (const auto* specs : command.options) {
    for (const OptionSpec& spec : *specs) {
      const bool is_path = spec.kind == ValueKind::path || spec.kind == ValueKind::path_template;
      const auto given = is_path ? values.find(spec.name) : values.end();
      if (given == values.end()) continue;
      for (const std::string& path : given->second) connections.expect(path);
    }
  }
}

}  // namespace

std::optional<std::string> last_value(const OptionValues& values, std::string_view name) {
  const auto given = values.find(name);
  return given == values.end() ? std::nullopt : std::optional(given->second.back());
}

bool has_flag(const OptionValues& values, std::string_view name) {
  return parse_flag(last_value(values, name).value_or("false"));
}

Invocation::Invocation(const Command& command, OptionValues values, Console& console,
                       Report& report, const Placement* placement)
    : command_(&command),
      values_(std::move(values)),
      console_(&console),
      report_(&report),
      placement_(placement),
      message_(placement != nullptr ? &placement->headers : &no_headers_),
      client_(placement != nullptr
                  ? placement->client
                  : Client(Binding(client_declaration(), values_, false).options())),
      format_(choose_format(command, values_, out_is_terminal())),
      reads_messages_(placement != nullptr
                          ? placement->reads_messages
                          : command.always_reads_messages || has_flag(values_, "stdin")),
      rows_([this](std::string_view lines) { print_rows(lines); }) {
  expect_paths(command, values_, client_.connections());
  if (placement != nullptr) return;
  // `write --lines` has messages too.
  if (reads_messages_ || values_.contains("lines")) {
    refuse_client_templates(values_);
  } else if (command.takes_messages) {
    refuse_message_options(values_);
  }
}

bool Invocation::awaits_options() const {
  const auto is_template = [](const std::string& text) { return text.contains("${"); };
  return reads_messages_ && std::ranges::any_of(values_, [&](const auto& option) {
           return option.first != command_->options.front()->front().name &&
                  std::ranges::any_of(option.second, is_template);
         });
}

void Invocation::for_each_message(const std::function<void(const Message&)>& handle) {
  if (!reads_messages_) return handle(message());
  MessagePipeline(input(), router()).run_each([&](const Message& each) {
    const Message* const outer = std::exchange(message_, &each);
    Result<void> handled = attempt([&] { handle(each); });
    message_ = outer;
    unwrap(std::move(handled));
  });
}

int Invocation::input_fd() const {
  return placement_ != nullptr ? placement_->input : STDIN_FILENO;
}

LineInput& Invocation::input() { return input_ ? *input_ : input_.emplace(input_fd()); }

MessageRouter& Invocation::router() {
  if (router_) return *router_;
  MessageRouter::Hooks hooks{
      .on_first_failure = [this](const Error& error) { failed(error); },
      .hide_secrets = [this](const Error& error) { return console_->secrets().hide(error); }};
  if (placement_ != nullptr) hooks = placement_->hooks;
  Binding given(message_declaration(), values_, placement_ != nullptr);
  return router_.emplace(
      given.for_message(placement_ != nullptr ? placement_->headers : no_headers_), results(),
      input_fd(), std::move(hooks));
}

void Invocation::note(std::string_view text) {
  if (placement_ != nullptr) return placement_->note(text);
  // On a terminal, what was printed before the note should stand before it.
  if (out_is_terminal()) {
    rows_.flush();
    out().flush();
  }
  console_->note(text);
}

void Invocation::failed_in_result(const Error& error) {
  placement_ != nullptr ? router().count_failure(message(), error) : failed(error);
}

void Invocation::failed(const Error& error) {
  if (placement_ != nullptr) return router().fail(message(), error);
  if (!report_->error) report_->error = error;
  note(error.message());
}

void Invocation::finish() {
  if (router_) router_->flush();
  rows_.flush();
  out().flush();
  if (placement_ != nullptr) return text().flush();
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
