#include "ops/spread/job.h"

#include <algorithm>
#include <array>

#include "base/random.h"
#include "ops/options/common.h"

namespace howdah::spread {
namespace {

/// Of all that passes between a driver and its tasks.
constexpr std::uint64_t version = 1;

Client take_client(OptionValues& values) {
  const Binding bound(client_declaration(), values, false);
  for (const OptionSpec& spec : client_declaration().specs()) values.erase(std::string(spec.name));
  return Client(bound.options());
}

}  // namespace

Job::Job(const Sheet& request, const RunTasks& run)
    : run_(run),
      id_(random_name()),
      operation_(request.one("request").text("operation")),
      values_(read_options(request, "option")),
      client_(take_client(values_)) {
  shared_.add("job")
      .field("version", version)
      .field("id", id_)
      .field("operation", operation_)
      .field("cores", request.one("request").number_if_any("cores").value_or(0));
}

void Job::refuse(std::initializer_list<std::string_view> names, std::string_view reason) const {
  for (const std::string_view name : names) {
    if (values_.contains(name)) {
      fail(ErrorCode::usage, "--{} does not work across machines: {}", name, reason);
    }
  }
}

std::optional<std::string> Job::take(std::string_view name) {
  const auto given = values_.extract(std::string(name));
  return given ? std::optional(given.mapped().back()) : std::nullopt;
}

void Job::share_options(const std::vector<OptionSpec>& specs) {
  OptionValues values = values_;
  for (auto& [name, texts] : values) {
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) fail(ErrorCode::usage, "{} has no option --{}", operation_, name);
    // As the user wrote it, it may hold a secret, or mean another place elsewhere.
    if (spec->kind == ValueKind::path || spec->kind == ValueKind::local_path) texts = {"/"};
  }
  write_options(shared_, "option", values);
}

void Job::grant(std::string_view role, std::string_view given, const Location& location) {
  grants_.emplace_back(client_, given, location, role, shared_);
}

std::vector<Sheet> Job::run(const std::vector<Task>& tasks) {
  if (tasks.empty()) return {};
  const std::size_t first = tasks_run_;
  std::vector<std::string> texts;
  for (const Task& task : tasks) {
    SheetWriter head;
    JsonWriter line = head.add("task");
    line.field("job", id_).field("number", tasks_run_++).key("hosts").begin_array();
    for (const std::string& host : task.hosts) line.value(host);
    line.end_array();
    texts.push_back(head.text() + task.sheet.text());
  }
  const std::vector<std::string> answers = run_(shared_.text(), texts);
  std::vector<Sheet> reports;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Line& head = reports.emplace_back(i < answers.size() ? answers[i] : "").one("report");
    if (head.text("job") != id_ || head.number("number") != first + i) {
      fail(ErrorCode::bad_input, "the report that came for task {} is of another", first + i);
    }
  }
  return reports;
}

SheetWriter begin_report(const Sheet& job, const Sheet& task) {
  if (job.one("job").number("version") != version) {
    fail(ErrorCode::unsupported,
         "the driver runs another release of howdah; install the same on every machine");
  }
  const std::string id = job.one("job").text("id");
  if (task.one("task").text("job") != id) fail(ErrorCode::bad_input, "the task is of another job");
  SheetWriter report;
  report.add("report").field("job", id).field("number", task.one("task").number("number"));
  return report;
}

bool may_pass(const Error& error) {
  using enum ErrorCode;
  return std::ranges::contains(std::array{configuration, authentication, unavailable, connection,
                                          timeout, outcome_unknown, io, cancelled},
                               error.code());
}

}  // namespace howdah::spread
