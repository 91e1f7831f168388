#include "cli/job/check.h"
#include "cli/job/runner.h"

namespace howdah::cli {
namespace {

struct RunOptions {
  std::string file;
  std::vector<std::string> headers;
  bool validates = false;
  bool prints_schema = false;
};

const Declaration<RunOptions>& run_declaration() {
  using O = RunOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::file, {.name = "job",
                          .kind = ValueKind::local_path,
                          .positional = true,
                          .help = "The job's YAML file"})
          .add(&O::headers, {.name = "set",
                             .value_name = "KEY=VALUE",
                             .help = "A header for the first steps, and so for ${KEY}"})
          .add(&O::validates, {.name = "validate",
                               .help = "Check the job and show its previews, changing nothing"})
          .add(&O::prints_schema,
               {.name = "schema", .help = "Print the JSON Schema of job files, for editors"});
  return declaration;
}

void run(Invocation& call) {
  const RunOptions options = call.options(run_declaration());
  if (options.prints_schema == !options.file.empty()) {
    fail(ErrorCode::usage, "give either a job's file or --schema");
  }
  if (options.prints_schema) return call.out().write(job_schema());
  const Message headers = headers_from(options.headers);
  Job job = read_job(options.file);
  connect_steps(job);
  check_spelling(job, options.headers);
  const InlineConnections connections(job.connections);
  check_steps(job, headers, call);
  run_job(job, headers, options.validates, call);
}

}  // namespace

Command run_command() {
  return {
      .summary = "Run a job: operations as the steps of a pipeline",
      .details =
          R"(A step has a name and an operation, with that command's options as keys. 'from' names the
step whose results it takes, or a route: NAME.failure, NAME.not-found or NAME.original.

  steps:
    - name: old-logs
      execution: validate-and-execute
      list: {path: "prod:/logs", glob: "**.log", older-than: "${age=30d}"}
    - name: purge
      from: old-logs
      delete: {}

  howdah run retention.yaml --validate
  howdah run retention.yaml --set age=90d)",
      .options = {&run_declaration().specs()},
      .run = run};
}

}  // namespace howdah::cli
