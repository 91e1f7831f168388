#include "howdah/splits.h"

#include <fmt/ranges.h>

#include <array>

#include "base/text.h"
#include "cli/invocation.h"
#include "ops/splits/declaration.h"

namespace howdah::cli {
namespace {

void add_names(JsonWriter& json, std::string_view key, const std::vector<std::string>& names) {
  json.key(key).begin_array();
  for (const std::string& name : names) json.value(name);
  json.end_array();
}

void print_json(const Split& split, const Message& message, Output& out) {
  constexpr std::array<std::string_view, 4> own_keys{"pieces", "bytes", "hosts", "racks"};
  JsonWriter json = begin_result(out, message, own_keys);
  json.key("pieces").begin_array();
  for (const Split::Piece& piece : split.pieces) {
    json.begin_object().field("path", piece.path).field("offset", piece.offset);
    json.field("length", piece.length).end_object();
  }
  json.end_array().field("bytes", split.bytes);
  add_names(json, "hosts", split.hosts);
  add_names(json, "racks", split.racks);
  out.end_line(json);
}

void print_table(const Split& split, std::size_t number, Output& out) {
  std::string title = fmt::format("{}: {}", number, human_size(split.bytes));
  if (!split.hosts.empty()) title += fmt::format(" on {}", fmt::join(split.hosts, ", "));
  if (!split.racks.empty()) title += fmt::format(" in {}", fmt::join(split.racks, ", "));
  out.write(terminal_safe(title) + '\n');
  for (const Split::Piece& piece : split.pieces) {
    out.write(
        fmt::format("{:>15} +{:<12} {}\n", piece.offset, piece.length, terminal_safe(piece.path)));
  }
}

void print_splits(Invocation& call, const SplitsOptions& options, const Message& message) {
  const SplitsResult result = splits(call.client(), options);
  call.report().path = result.path;
  std::size_t number = 0;
  for (const Split& split : result.splits) {
    if (call.format() == "table") {
      print_table(split, ++number, call.out());
    } else {
      print_json(split, message, call.out());
    }
    call.report().add(1, split.bytes);
  }
  if (result.splits.empty()) call.note(fmt::format("{}: no files to read", result.path));
}

void run(Invocation& call) {
  call.for_each(splits_declaration(), std::bind_front(print_splits, std::ref(call)));
}

}  // namespace

Command splits_command() {
  return {
      .summary = "Divide a directory's files into partitions, by node and rack",
      .details =
          R"(It takes the files that extract would read. Partitions are of even size, and each lies on one
node where that can be done, and else in one rack.

  howdah splits /warehouse/orders
  howdah splits /warehouse/orders --recursive --parts 40 --format jsonl
)",
      .options = {&splits_declaration().specs()},
      .run = run,
      .step = {.check = [](const Invocation& call) {
        std::ignore = call.options(splits_declaration());
      }}};
}

}  // namespace howdah::cli
