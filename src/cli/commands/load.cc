#include "ops/load/load.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "cli/arenas.h"
#include "cli/invocation.h"
#include "connection/connections.h"
#include "ops/table/options.h"

namespace howdah::cli {
namespace {

constexpr std::array<std::string_view, 7> own_keys{"path",  "status", "rows", "rejected",
                                                   "bytes", "files",  "trash"};

void print_for_people(const LoadResult& result, Output& out) {
  const auto plural = [](std::uint64_t count) { return count == 1 ? "" : "s"; };
  out.write(fmt::format("loaded {} row{} into {} ({} file{}, {})\n", result.rows,
                        plural(result.rows), terminal_safe(result.path), result.files.size(),
                        plural(result.files.size()), human_size(result.bytes)));
  if (!result.trash.empty()) {
    out.write(fmt::format("what it replaced is in {}\n", terminal_safe(result.trash)));
  }
}

void print_json(const LoadResult& result, const Message& message, Output& out) {
  JsonWriter json = begin_result(out, message, own_keys);
  json.field("path", result.path).field("status", "loaded").field("rows", result.rows);
  if (result.rejected > 0) json.field("rejected", result.rejected);
  json.field("bytes", result.bytes).key("files").begin_array();
  for (const std::string& name : result.files) json.value(name);
  out.end_line(json.end_array().field_or_null("trash", result.trash));
}

bool takes_text(const OptionValues& values) {
  const auto inputs = values.find("input");
  return inputs == values.end() ? !values.contains("from")
                                : std::ranges::contains(inputs->second, "-");
}

TextSource source_of(const Invocation& call) {
  if (call.placement() == nullptr) return {};
  return [&call](std::span<char> buffer) {
    if (call.reads_messages()) fail(ErrorCode::bad_input, "a header cannot make '-' an input");
    return read_some(call.input_fd(), buffer, "the input");
  };
}

void load_one(Invocation& call, const LoadOptions& given, const Message& message) {
  LoadOptions options = with_names_split(given);
  const std::uint64_t rows_before = call.report().count;
  const std::uint64_t bytes_before = call.report().bytes;
  options.progress = [&](std::uint64_t rows, std::uint64_t bytes) {
    call.report().add(rows, bytes);
  };
  const Result<LoadResult> loaded =
      attempt([&] { return load(call.client(), options, source_of(call)); });
  // Rows that were read but not committed do not count.
  call.report().count = rows_before + (loaded ? loaded->rows : 0);
  call.report().bytes = bytes_before + (loaded ? loaded->bytes : 0);
  const LoadResult result = unwrap(loaded);
  call.report().path = result.path;
  call.out_is_terminal() ? print_for_people(result, call.out())
                         : print_json(result, message, call.out());
  if (result.rejected > 0) call.note(rejects_note(options, result.rejected));
  if (!result.held_back.empty()) call.note(result.held_back);
  if (result.warning) {
    call.note(fmt::format("the load is complete, but tidying up is left to the next one: {}",
                          result.warning->message()));
  }
}

void run(Invocation& call) {
  share_arenas();
  call.for_each(load_declaration(), std::bind_front(load_one, std::ref(call)));
}

void check(const Invocation& call) {
  const LoadOptions options = with_names_split(call.options(load_declaration()));
  if (!call.awaits_options()) check_load(options);
}

void rehearse(Invocation& call) {
  call.for_each(load_declaration(), [&](const LoadOptions& options, const Message& message) {
    check_load(with_names_split(options));
    const Location directory = call.client().connections().resolve(options.path, Intent::change);
    JsonWriter json = begin_result(call.out(), message, own_keys);
    call.out().end_line(json.field("path", directory.url()).field("status", "would-load"));
  });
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
      .run = run,
      .step = {.check = check, .rehearse = rehearse, .takes_text = takes_text}};
}

}  // namespace howdah::cli
