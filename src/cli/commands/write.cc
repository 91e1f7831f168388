#include <unistd.h>

#include "base/text.h"
#include "cli/invocation.h"
#include "ops/write/messages.h"
#include "ops/write/single.h"

namespace howdah::cli {
namespace {

constexpr std::string_view details = R"(
Standard input is one body, of any size, unless --lines or --stdin makes it many. A result is
printed once its bytes are on disk. In TEMPLATE, ${key} and ${key=default} give a header, <date>
and <time> the local clock, and <counter> or <counter:6> the next number whose name is free.

Examples:
  pg_dump shop | howdah write '/backup/shop-<date>.sql' --mode create
  tail -F app.jsonl | howdah write '/logs/${service}/<date>.jsonl' --lines
  howdah list ./src --recursive --only files |
    howdah write '/in/${relative}' --stdin --body-from '${path}' --mode create
)";

std::string write_row(const Message& result) {
  const std::string_view subject = result.header("status") == "failed" ? "error.message" : "target";
  if (!result.header(subject)) return entry_row(result);
  return terminal_safe(fmt::format("{:<12} {}", result.header("status").value_or(""),
                                   result.header(subject).value_or("")));
}

void check_input_options(const Invocation& call, bool lines) {
  const OptionValues& given = call.values();
  if (lines && (call.reads_messages() || given.contains("body-from"))) {
    fail(ErrorCode::usage, "--lines makes each line a body, so it cannot go with {}",
         call.reads_messages() ? "--stdin" : "--body-from");
  }
  if (given.contains("body-key") && (!call.reads_messages() || given.contains("body-from"))) {
    fail(ErrorCode::usage, "--body-key needs --stdin, and cannot go with --body-from");
  }
}

void write_one_body(Invocation& call, const WriteOptions& options) {
  Report& report = call.report();
  const Result<WriteResult> result = attempt([&] {
    return writing::write_input(writing::resolver_of(call.client()), options, STDIN_FILENO,
                                [&](std::uint64_t bytes) { report.add(0, bytes); });
  });
  report.bytes = result ? result->bytes : 0;
  writing::print_result(call.results(), unwrap(result));
  report.path = result->target;
  report.count = result->status == WriteStatus::written ? 1 : 0;
}

void run(Invocation& call) {
  const bool lines = parse_flag(last_value(call.values(), "lines").value_or("false"));
  check_input_options(call, lines);
  const bool has_messages = lines || call.reads_messages();
  Binding options(write_declaration(), call.values(), has_messages);
  if (!has_messages) {
    write_one_body(call, options.options());
    return;
  }
  writing::write_messages(writing::resolver_of(call.client()), options, call.input(), call.router(),
                          [&](std::uint64_t bytes) { call.report().add(1, bytes); });
}

}  // namespace

Command write_command() {
  return {.summary = "Write standard input, or its messages, into files",
          .details = details,
          .options = {&write_declaration().specs()},
          .takes_messages = true,
          .table_row = write_row,
          .run = run};
}

}  // namespace howdah::cli
