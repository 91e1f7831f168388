// `howdah spread driver` and `howdah spread task`, which `howdah.spark` runs. They read and write
// sheets (ops/spread/sheet.h), each ended by an empty line:
//
//   to the driver      {"is":"request","operation":"load"}, and for each option
//                      {"is":"option","name":"dir","value":"/t"}
//   from it, by round  {"is":"round","tasks":N}; the job; N tasks, whose first lines have `hosts`
//   to a task          the job and one task; it answers with a report
//   to the driver      N reports, in order
//   from it, at last   its `result` lines
//
// In place of any answer may come {"is":"error","error":{...}}. A driver whose input ends, and a
// task whose output is closed, stop and tidy up. Sheets are never stored, and a task refuses a job
// whose `version` is not its own.

#include "ops/spread/spread.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/invocation.h"
#include "ops/options/common.h"
#include "ops/spread/sheet.h"

namespace howdah::cli {
namespace {

enum class Role : std::uint8_t { driver, task };

struct SpreadCommand {
  Role role = Role::driver;
};

const Declaration<SpreadCommand>& role_declaration() {
  static const auto declaration = Declaration<SpreadCommand>().add(
      &SpreadCommand::role,
      {.name = "role",
       .positional = true,
       .required = true,
       .value_name = "ROLE",
       .help = "driver (plan a job and commit it) or task (make one attempt at a task)"},
      {{"driver", Role::driver}, {"task", Role::task}});
  return declaration;
}

/// The lines up to an empty one.
std::string receive(LineInput& input) {
  std::string sheet;
  while (true) {
    while (const std::optional<std::string_view> line = input.next()) {
      if (*line == "\n") return sheet;
      sheet += *line;
    }
    if (input.ended()) fail(ErrorCode::bad_input, "standard input ended before the job did");
    input.fill();
  }
}

void send(Output& out, std::string_view sheet) {
  out.write(sheet);
  out.write("\n");
}

std::string drive(LineInput& input, Output& out) {
  return spread::drive(receive(input),
                       [&](const std::string& job, const std::vector<std::string>& tasks) {
                         spread::SheetWriter round;
                         round.add("round").field("tasks", tasks.size());
                         send(out, round.text());
                         send(out, job);
                         for (const std::string& task : tasks) send(out, task);
                         out.flush();
                         std::vector<std::string> reports(tasks.size());
                         for (std::string& report : reports) report = receive(input);
                         return reports;
                       });
}

std::string run_task(LineInput& input) {
  // An attempt whose executor has died must not go on by itself.
  const std::jthread watcher([](const std::stop_token& stop) {
    const CancelScope scope(stop);
    if (attempt([] { return wait_ready(STDOUT_FILENO, 0, no_deadline); }))
      ::kill(::getpid(), SIGTERM);
  });
  const std::string job = receive(input);
  return spread::run_task(job, receive(input));
}

void run(Invocation& call) {
  const Role role = call.options(role_declaration()).role;
  for (const OptionSpec& spec : client_declaration().specs()) {
    if (call.values().contains(spec.name)) {
      fail(ErrorCode::usage, "{} belongs in the request", display_name(spec));
    }
  }
  LineInput input(STDIN_FILENO);
  const Result<std::string> answer =
      attempt([&] { return role == Role::driver ? drive(input, call.out()) : run_task(input); });
  if (answer) return send(call.out(), *answer);
  spread::SheetWriter failure;
  failure.add("error").field("error", answer.error());
  send(call.out(), failure.text());
  throw Error(answer.error());
}

}  // namespace

Command spread_command() {
  return {
      .summary = "Plan or run the tasks of a job on Spark",
      .details =
          R"(Python's howdah.spark runs this, and talks to it on standard input and output. A driver's
output may hold delegation tokens.

  howdah spread task < job-and-task.jsonl)",
      .options = {&role_declaration().specs()},
      .formats = {},
      .run = run};
}

}  // namespace howdah::cli
