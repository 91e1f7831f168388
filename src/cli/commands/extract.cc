#include "howdah/extract.h"

#include <unistd.h>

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

void run(Invocation& call) {
  ExtractOptions options = call.options(extract_declaration());
  split_names(options.columns);
  options.progress = [&](std::uint64_t rows, std::uint64_t bytes) {
    call.report().add(rows, bytes);
  };
  if (options.output.empty() || options.output == "-") options.output_descriptor = STDOUT_FILENO;
  const ExtractResult result = extract(call.client(), options, [&](std::string_view text) {
    call.out_is_terminal() ? show(text, call.out()) : call.out().write(text);
    // The state must not count rows that are still in a buffer.
    if (!options.state.empty()) call.out().flush();
  });
  call.report().path = result.path;
  call.report().bytes = result.bytes;
  if (result.rejected > 0) call.note(rejects_note(options, result.rejected));
  if (result.files == 0)
    call.note(
        fmt::format("{}: no {}files to read", result.path, options.state.empty() ? "" : "new "));
}

}  // namespace

Command extract_command() {
  return {
      .summary = "Print the rows of a directory's files",
      .details =
          R"(Files are read in name order, compressed or not, and values pass through unchanged. Names that
start with _ or . are left out.

  howdah extract /warehouse/orders --null '\N' --output orders.csv
  howdah extract /warehouse/orders --stored-header --format jsonl --limit 10
)",
      .options = {&extract_declaration().specs()},
      .formats = {},
      .run = run};
}

}  // namespace howdah::cli
