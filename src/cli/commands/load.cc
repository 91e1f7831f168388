#include "howdah/load.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/invocation.h"
#include "ops/table/options.h"

namespace howdah::cli {
namespace {

void print_for_people(const LoadResult& result, Output& out) {
  const auto plural = [](std::uint64_t count) { return count == 1 ? "" : "s"; };
  out.write(fmt::format("loaded {} row{} into {} ({} file{}, {})\n", result.rows,
                        plural(result.rows), terminal_safe(result.path), result.files.size(),
                        plural(result.files.size()), human_size(result.bytes)));
  if (!result.trash.empty()) {
    out.write(fmt::format("what it replaced is in {}\n", terminal_safe(result.trash)));
  }
}

void print_json(const LoadResult& result, Output& out) {
  JsonWriter json(out.buffer());
  json.begin_object()
      .field("path", result.path)
      .field("status", "loaded")
      .field("rows", result.rows);
  if (result.rejected > 0) json.field("rejected", result.rejected);
  json.field("bytes", result.bytes).key("files").begin_array();
  for (const std::string& name : result.files) json.value(name);
  json.end_array().field_or_null("trash", result.trash).end_object().end_line();
}

void run(Invocation& call) {
  LoadOptions options = call.options(load_declaration());
  split_names(options.columns);
  split_names(options.partition_by);
  options.progress = [&](std::uint64_t rows, std::uint64_t bytes) {
    call.report().add(rows, bytes);
  };
  const Result<LoadResult> loaded = attempt([&] { return load(call.client(), options); });
  // Rows that were read but not committed do not count.
  call.report().count = loaded ? loaded->rows : 0;
  call.report().bytes = loaded ? loaded->bytes : 0;
  const LoadResult result = unwrap(loaded);
  call.report().path = result.path;
  (call.out_is_terminal() ? print_for_people : print_json)(result, call.out());
  if (result.rejected > 0) call.note(rejects_note(options, result.rejected));
  if (!result.held_back.empty()) call.note(result.held_back);
  if (result.warning) {
    call.note(fmt::format("the load is complete, but tidying up is left to the next one: {}",
                          result.warning->message()));
  }
}

}  // namespace

Command load_command() {
  return {
      .summary = "Write rows into a directory, all or none",
      .details =
          R"(Rows come from standard input, --input or a database, and become part files in DIR. A load that
fails leaves DIR as it was. DIR must be empty or missing, unless --append or --overwrite is given.

  howdah load /warehouse/orders --input orders.csv --header --compress gzip
  produce-json | howdah load /warehouse/orders --format jsonl --null '\N' --append
  howdah load /warehouse/orders --from postgresql://db/shop --table orders --incremental id
)",
      .options = {&load_declaration().specs()},
      .formats = {},
      .run = run};
}

}  // namespace howdah::cli
