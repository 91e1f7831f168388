#include "cli/job/check.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/glob.h"
#include "base/text.h"
#include "connection/connections.h"
#include "hadoop/conf/secrets.h"
#include "ops/connection/database.h"

namespace howdah::cli {
namespace {

bool is_template(std::string_view text) { return text.contains("${"); }

/// A `${key}` or `${key=default}` in a value.
struct Reference {
  std::string_view key;
  bool has_default = false;
};

std::vector<Reference> references_in(std::string_view text) {
  std::vector<Reference> found;
  for (std::size_t at = text.find("${"); at != std::string_view::npos;
       at = text.find("${", at + 1)) {
    const std::string_view inside = text.substr(at + 2, text.find('}', at) - at - 2);
    const std::string_view key = inside.substr(0, inside.find_first_of("=|"));
    if (!key.empty()) found.push_back({.key = key, .has_default = inside.contains('=')});
  }
  return found;
}

std::string_view key_of(std::string_view setting) { return setting.substr(0, setting.find('=')); }

/// Nothing says how a value is to be quoted in a query or a command, so only plain words go there.
void check_code(std::string_view code, const Message& headers, bool reads_messages) {
  for (const std::string_view key : references_in(code) | std::views::transform(&Reference::key)) {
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
    if (std::ranges::count(settings, key_of(setting), key_of) > 1) {
      fail(ErrorCode::usage, "--set {} is given twice", key_of(setting));
    }
    const std::array value{setting.substr(equals + 1)};
    if (hadoop::reveals_secret("", value[0]) || Secrets(value).hide(value[0]) != value[0]) {
      fail(ErrorCode::usage, "--set {}: headers are printed, so put a secret in a connection",
           key_of(setting));
    }
    json.field(key_of(setting), value[0]);
  }
  json.end_object();
  Message headers;
  headers.parse(text, {});
  return headers;
}

void check_spelling(const Job& job, const std::vector<std::string>& settings) {
  std::set<std::string_view> used;
  std::vector<std::string_view> left_to_default;
  for (const Step& step : job.steps) {
    for (const std::string& text : step.values | std::views::values | std::views::join) {
      for (const auto& [key, has_default] : references_in(text)) {
        used.insert(key);
        if (has_default && !std::ranges::contains(settings, key, key_of)) {
          left_to_default.push_back(key);
        }
      }
    }
  }
  for (const std::string_view key : settings | std::views::transform(key_of)) {
    if (const auto meant = nearest_name(key, left_to_default); meant && !used.contains(key)) {
      fail(ErrorCode::usage, "--set {0}: {1} has no ${{{0}}}; did you mean '{2}'? If not, set both",
           key, job.file, *meant);
    }
  }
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
