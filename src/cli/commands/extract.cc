#include "ops/extract/extract.h"

#include <unistd.h>

#include <array>

#include "base/json.h"
#include "base/text.h"
#include "cli/arenas.h"
#include "cli/invocation.h"
#include "cli/terminal.h"
#include "connection/connections.h"
#include "ops/table/options.h"

namespace howdah::cli {
namespace {

void show(std::string_view text, Output& out) {
  out.buffer() += terminal_safe_lines(text);
  out.flush();
}

bool gives_text(const OptionValues& values, bool /*reads_messages*/) {
  return !values.contains("to") && last_value(values, "output").value_or("-") == "-";
}

/// For rows that went into a table or a file.
void print_result(Invocation& call, const ExtractOptions& options, const ExtractResult& result,
                  std::string_view status) {
  if (call.out_is_terminal()) {
    return call.out().write(fmt::format("exported {} row{} into {}\n", result.rows,
                                        result.rows == 1 ? "" : "s",
                                        terminal_safe(options.to.table)));
  }
  constexpr std::array<std::string_view, 5> own_keys{"path", "status", "table", "output", "rows"};
  JsonWriter json = begin_result(call.out(), call.message(), own_keys);
  json.field("path", result.path).field("status", status);
  options.to.table.empty() ? json.field("output", options.output)
                           : json.field("table", options.to.table);
  call.out().end_line(json.field("rows", result.rows));
}

void extract_one(Invocation& call, ExtractOptions options) {
  const Placement* const step = call.placement();
  const bool prints_rows = gives_text(call.values(), call.reads_messages());
  const std::uint64_t rows_before = call.report().count;
  const std::uint64_t bytes_before = call.report().bytes;
  options.progress = [&](std::uint64_t rows, std::uint64_t bytes) {
    call.report().add(rows, bytes);
  };
  if (prints_rows) options.output_descriptor = STDOUT_FILENO;
  const TextSink print = [&](std::string_view text) {
    call.out_is_terminal() ? show(text, call.text()) : call.text().write(text);
    // The state must not count rows that are still in a buffer.
    if (!options.state.empty()) call.text().flush();
  };
  const Result<ExtractResult> done = attempt([&] {
    return extract(call.client(), options, prints_rows ? print : TextSink(),
                   step != nullptr ? step->open_state : OpenState());
  });
  // Rows that were sent to a database but not committed do not count.
  if (!done && !options.to.database.empty()) {
    call.report().count = rows_before;
    call.report().bytes = bytes_before;
  }
  const ExtractResult result = unwrap(done);
  call.text().flush();
  call.report().path = result.path;
  call.report().bytes = bytes_before + result.bytes;
  if (result.rejected > 0) call.note(rejects_note(options, result.rejected));
  if (!result.held_back.empty()) call.note(result.held_back);
  if (!options.to.database.empty()) {
    print_result(call, options, result, "exported");
  } else if (step != nullptr && !prints_rows) {
    print_result(call, options, result, "extracted");
  }
  if (result.files == 0)
    call.note(
        fmt::format("{}: no {}files to read", result.path, options.state.empty() ? "" : "new "));
}

void run(Invocation& call) {
  share_arenas();
  bool has_header = false;
  call.for_each(extract_declaration(), [&](const ExtractOptions& options, const Message&) {
    if (gives_text(call.values(), true) && std::exchange(has_header, options.header)) {
      fail(ErrorCode::bad_input,
           "a second header would pass for a row; for several messages, take the format jsonl");
    }
    extract_one(call, with_names_split(options));
  });
}

void check(const Invocation& call) {
  const ExtractOptions options = with_names_split(call.options(extract_declaration()));
  if (!call.awaits_options()) check_extract(options);
}

void rehearse(Invocation& call) {
  if (gives_text(call.values(), call.reads_messages())) return run(call);
  call.for_each(extract_declaration(), [&](const ExtractOptions& options, const Message&) {
    check_extract(with_names_split(options));
    const Location root = call.client().connections().resolve(options.path, Intent::read);
    root.store->stat(root.path).get();
    print_result(call, options, {.path = root.url()},
                 options.to.table.empty() ? "would-extract" : "would-export");
  });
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
      .run = run,
      .step = {.check = check, .rehearse = rehearse, .gives_text = gives_text}};
}

}  // namespace howdah::cli
