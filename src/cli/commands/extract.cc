#include "howdah/extract.h"

#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/invocation.h"
#include "ops/table/options.h"

namespace howdah::cli {
namespace {

/// Keeps tabs and line ends, and escapes whatever else could steer the terminal.
void show(std::string_view text, Output& out) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\t\n"), text.size());
    out.buffer().append(terminal_safe(text.substr(0, end))).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  out.flush();
}

void print_export(Invocation& call, const ToDatabase& to, const ExtractResult& result) {
  if (call.out_is_terminal()) {
    return call.out().write(fmt::format("exported {} row{} into {}\n", result.rows,
                                        result.rows == 1 ? "" : "s", terminal_safe(to.table)));
  }
  JsonWriter(call.out().buffer())
      .begin_object()
      .field("path", result.path)
      .field("status", "exported")
      .field("table", to.table)
      .field("rows", result.rows)
      .end_object()
      .end_line();
}

void run(Invocation& call) {
  ExtractOptions options = call.options(extract_declaration());
  split_names(options.columns);
  split_names(options.to.key);
  options.progress = [&](std::uint64_t rows, std::uint64_t bytes) {
    call.report().add(rows, bytes);
  };
  if (options.output.empty() || options.output == "-") options.output_descriptor = STDOUT_FILENO;
  const TextSink print = [&](std::string_view text) {
    call.out_is_terminal() ? show(text, call.out()) : call.out().write(text);
    // The state must not count rows that are still in a buffer.
    if (!options.state.empty()) call.out().flush();
  };
  const Result<ExtractResult> done =
      attempt([&] { return extract(call.client(), options, print); });
  // Rows that were sent to a database but not committed do not count.
  if (!done && !options.to.database.empty()) call.report().count = call.report().bytes = 0;
  const ExtractResult result = unwrap(done);
  call.report().path = result.path;
  call.report().bytes = result.bytes;
  if (result.rejected > 0) call.note(rejects_note(options, result.rejected));
  if (!options.to.database.empty()) print_export(call, options.to, result);
  if (result.files == 0)
    call.note(
        fmt::format("{}: no {}files to read", result.path, options.state.empty() ? "" : "new "));
}

}  // namespace

Command extract_command() {
  return {
      .summary = "Print the rows of a directory's files, or put them into a database",
      .details =
          R"(Files are read in name order, compressed or not, and values pass through unchanged. Names that
start with _ or . are left out.

  howdah extract /warehouse/orders --null '\N' --output orders.csv
  howdah extract /warehouse/orders --stored-header --format jsonl --limit 10
  howdah extract /warehouse/orders --to postgresql://db/shop --table orders --export-mode upsert
)",
      .options = {&extract_declaration().specs()},
      .formats = {},
      .run = run};
}

}  // namespace howdah::cli
