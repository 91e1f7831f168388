#include "cli/job/check.h"

#include <algorithm>

#include "base/glob.h"
#include "base/text.h"
#include "connection/connections.h"
#include "hadoop/conf/secrets.h"
#include "ops/connection/database.h"

namespace howdah::cli {
namespace {

bool is_template(std::string_view text) { return text.contains("${"); }

/// Nothing says how a value is to be quoted in a query or a command, so only plain words go there.
void check_code(std::string_view code, const Message& headers, bool reads_messages) {
  for (std::size_t at = code.find("${"); at != std::string_view::npos;
       at = code.find("${", at + 1)) {
    const std::string_view key = code.substr(at + 2, code.find_first_of("=|}", at) - at - 2);
    if (key.empty()) continue;
    if (reads_messages) fail(ErrorCode::usage, "it is code, so it cannot take a message's header");
    const std::string value = to_lower(headers.header(key).value_or(""));
    if (value.starts_with('-') || value.contains("--") ||
        value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.:-") != std::string::npos) {
      fail(ErrorCode::usage, "it is code, so {} may hold only letters, digits and _ . : -", key);
    }
  }
}

void check_option(const OptionSpec& spec, std::vector<std::string> texts, const Invocation& call) {
  const bool varies = call.reads_messages() || call.values().contains("lines");
  if (spec.value_name == "SQL" || spec.value_name == "COMMAND") {
    return check_code(texts.front(), call.message(), varies);
  }
  if (spec.kind == ValueKind::glob && std::ranges::none_of(texts, is_template)) {
    std::ignore = GlobSet(texts);
  }
  for (std::string& text : texts) {
    if (!varies || spec.name == "errors")
      Template(text, TemplateKind::text).expand(text, call.message());
    if (spec.kind == ValueKind::path || spec.kind == ValueKind::path_template) {
      std::ignore = call.client().connections().source_of(text);
    } else if (spec.value_name == "DATABASE" && !is_template(text)) {
      find_database(text);
    }
  }
}

void check_step(const Job& job, const Step& step, const Invocation& call) {
  const std::vector<OptionSpec> specs = step_options(step.command);
  for (const OptionSpec& spec : specs) {
    const auto given = step.values.find(spec.name);
    if (given == step.values.end()) {
      // A message's own path stands in for the first.
      if (!spec.required || (call.reads_messages() && &spec == &specs.front())) continue;
      job.refuse(step, step.line, fmt::format("{} needs '{}'", step.operation, spec.name));
    }
    if (const auto checked = attempt([&] { check_option(spec, given->second, call); }); !checked) {
      job.refuse(step, step.line_of(spec.name), checked.error().about(spec.name).message());
    }
  }
  const Result<void> checked = attempt([&] { step.command.step.check(call); });
  if (checked) return;
  // Such an error starts with the option at fault, as the command line writes it.
  const std::string& reason = checked.error().message();
  for (const OptionSpec& spec : specs) {
    const std::string flag = display_name(spec);
    if (reason.starts_with(flag + ":")) {
      job.refuse(step, step.line_of(spec.name),
                 std::string(spec.name) + reason.substr(flag.size()));
    }
    if (reason.starts_with(flag + " ")) job.refuse(step, step.line_of(spec.name), reason);
  }
  job.refuse(step, step.line, reason);
}

}  // namespace

Message headers_from(const std::vector<std::string>& settings) {
  std::string text;
  JsonWriter json(text);
  json.begin_object();
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) fail(ErrorCode::usage, "--set takes KEY=VALUE");
    const std::array value{setting.substr(equals + 1)};
    if (hadoop::reveals_secret("", value[0]) || Secrets(value).hide(value[0]) != value[0]) {
      fail(ErrorCode::usage, "--set {}: headers are printed, so put a secret in a connection",
           setting.substr(0, equals));
    }
    json.field(setting.substr(0, equals), value[0]);
  }
  json.end_object();
  Message headers;
  headers.parse(text, {});
  return headers;
}

void check_steps(const Job& job, const Message& headers, Invocation& call) {
  for (const Step& step : job.steps) {
    if (step.execution == Execution::disabled) continue;
    const Placement placement{.client = call.client(),
                              .reads_messages = step.intake == Intake::messages,
                              .headers = headers};
    Report unused;
    check_step(job, step,
               Invocation(step.command, step.values, call.console(), unused, &placement));
  }
}

}  // namespace howdah::cli
