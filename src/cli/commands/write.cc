#include <malloc.h>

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

void write_one_body(Invocation& call) {
  WriteOptions options = call.options(write_declaration());
  if (call.placement() != nullptr && !options.body_from.empty()) {
    Template(options.body_from, TemplateKind::path).expand(options.body_from, call.message());
  }
  Report& report = call.report();
  const Result<WriteResult> result = attempt([&] {
    return writing::write_input(
        writing::resolver_of(call.client()), options, call.input_fd(),
        [&](std::uint64_t bytes) { report.add(0, bytes); }, call.message());
  });
  report.bytes = result ? result->bytes : 0;
  writing::print_result(call.results(), unwrap(result), call.message());
  report.path = result->target;
  report.count = result->status == WriteStatus::written ? 1 : 0;
}

void run(Invocation& call) {
  const bool lines = has_flag(call.values(), "lines");
  check_input_options(call, lines);
  if (!lines && !call.reads_messages()) return write_one_body(call);
  Binding options(write_declaration(), call.values(), true);
  // Buffers pass between many threads, and an arena for each would keep a third more memory.
  ::mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): glibc sets it under a lock.
  // They also come and go with each round of syncs, and fresh pages cost more than filling them.
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);  // NOLINT(concurrency-mt-unsafe)
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);   // NOLINT(concurrency-mt-unsafe)
  writing::write_messages(writing::resolver_of(call.client()), options, call.input(), call.router(),
                          [&](std::uint64_t bytes) { call.report().add(1, bytes); });
}

void check(const Invocation& call) {
  check_input_options(call, has_flag(call.values(), "lines"));
  const WriteOptions options = call.binding(write_declaration()).options();
  const writing::Targets targets(writing::resolver_of(call.client()), options.path);
  const Template source(options.body_from, TemplateKind::path);
}

void rehearse(Invocation& call) {
  Binding options = call.binding(write_declaration());
  writing::Targets targets(writing::resolver_of(call.client()), options.options().path);
  if (options.options().lines) {
    return writing::preview_lines(targets, options, call.input(), call.router());
  }
  call.for_each_message([&](const Message& message) {
    writing::preview(targets, options.for_message(message), message, call.results());
  });
}

bool takes_text(const OptionValues& values) { return !values.contains("body-from"); }

}  // namespace

Command write_command() {
  return {.summary = "Write standard input, or its messages, into files",
          .details = details,
          .options = {&write_declaration().specs()},
          .takes_messages = true,
          .table_row = write_row,
          .run = run,
          .step = {.check = check, .rehearse = rehearse, .takes_text = takes_text}};
}

}  // namespace howdah::cli
