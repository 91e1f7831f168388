#include <array>
#include <cstdlib>

#include "base/text.h"
#include "cli/invocation.h"
#include "ops/delete/messages.h"
#include "ops/walk/walker.h"

namespace howdah::cli {
namespace {

void count(Invocation& call, const DeleteResult& result) {
  using enum DeleteStatus;
  if (result.status == trashed || result.status == deleted || result.status == would_delete) {
    call.report().add(1, result.entry.size);
  }
}

Deleter::OnNoMatch on_no_match(Invocation& call) {
  return [&call](const std::string& url) {
    call.note(url + ": nothing matches, so nothing was deleted");
  };
}

void delete_piped(Invocation& call) {
  Binding options = call.binding(delete_declaration());
  if (call.values().contains("max-files") && !options.options().max_files) {
    fail(ErrorCode::usage, "--max-files counts the whole run, so it cannot come from a header");
  }
  delete_messages(
      call.client(), options, call.input_fd(), call.router(),
      [&](const DeleteResult& result) { count(call, result); }, on_no_match(call));
}

void delete_named(Invocation& call) {
  // The last of these is thrown, for the exit status of a missing path.
  std::optional<Error> missing;
  const auto print = [&](const DeleteResult& result) {
    write_delete_result(call.results(), call.message(), result);
    count(call, result);
    if (!result.error || ends_walk(*result.error)) return;
    if (result.status != DeleteStatus::not_found) {
      call.failed_in_result(*result.error);
    } else if (const std::optional<Error> earlier = std::exchange(missing, result.error)) {
      call.note(earlier->message());
    }
  };
  delete_all(call.client(), call.options(delete_declaration()), print, on_no_match(call));
  if (missing) throw Error(*missing);
}

void rehearse_restore(Invocation& call) {
  call.for_each_message([&](const Message& message) {
    constexpr std::array<std::string_view, 1> own_keys{"status"};
    const bool is_trashed = message.header("trash") || message.header("status") == "would-delete";
    JsonWriter json = begin_result(call.results(), message, own_keys);
    call.results().end_line(json.field("status", is_trashed ? "would-restore" : "skipped"));
  });
}

std::string row(const Message& result) {
  const std::optional<std::string_view> reason = result.header("reason");
  const std::string note = reason ? fmt::format("  ({})", terminal_safe(*reason)) : "";
  return entry_row(result) + note;
}

}  // namespace

Command delete_command() {
  return {
      .summary = "Delete files by name, glob or age",
      .details =
          R"(Entries go to the trash where the cluster has one; keep the output, and 'howdah restore'
can bring them back. No directory is deleted without --recursive or --contents.

  howdah delete /logs --glob '**.gz' --older-than 30d
  howdah delete /events --glob 'dt=*' --date-from 'dt=%F' --older-than 90d --keep-last 7 --recursive
  howdah delete /staging --contents --max-files 10000
  howdah delete /logs --glob '*.tmp' --dry-run > plan; howdah delete --stdin < plan)",
      .options = {&delete_declaration().specs()},
      .takes_messages = true,
      .table_row = row,
      .run =
          [](Invocation& call) { call.reads_messages() ? delete_piped(call) : delete_named(call); },
      .step = {.check = [](const Invocation& call) {
        std::ignore = call.options(delete_declaration());
      }}};
}

Command restore_command() {
  return {
      .summary = "Bring back what delete moved to the trash",
      .details =
          R"(Reads the lines that 'howdah delete' printed, on standard input. Nothing is overwritten.

  howdah delete /logs --glob '*.gz' > deleted.jsonl
  howdah restore < deleted.jsonl)",
      .takes_messages = true,
      .always_reads_messages = true,
      .table_row = row,
      .run =
          [](Invocation& call) {
            restore_messages(call.client(), call.input(), call.router(), [&](const Message& line) {
              const std::string size(line.header("size").value_or("0"));
              call.report().add(1, std::strtoull(size.c_str(), nullptr, 10));
            });
          },
      .step = {.check = [](const Invocation&) {}, .rehearse = rehearse_restore}};
}

}  // namespace howdah::cli
