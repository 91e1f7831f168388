#include "ops/copy/copy.h"

#include <algorithm>

#include "cli/invocation.h"
#include "connection/connections.h"
#include "ops/walk/walker.h"

namespace howdah::cli {
namespace {

constexpr auto result_keys = [] {
  std::array<std::string_view, entry_keys.size() + 3> keys{"status", "target", "trash"};
  std::ranges::copy(entry_keys, keys.begin() + 3);
  return keys;
}();

void print(Invocation& call, const Message& message, const CopyResult& result) {
  JsonWriter json = begin_result(call.results(), message, result_keys);
  json.entry_fields(result.entry)
      .field("status", status_name(result.status))
      .field_or_null("target", result.target);
  if (!result.trash.empty()) json.field("trash", result.trash);
  if (result.error) json.field("error", *result.error);
  call.results().end_line(json);
  if (result.error && !ends_walk(*result.error)) call.failed_in_result(*result.error);
  if (result.status == CopyStatus::copied || result.status == CopyStatus::moved)
    call.report().add(1, 0);
}

void run(Invocation& call) {
  call.for_each(copy_declaration(), [&](CopyOptions options, const Message& message) {
    // A store that is guarded shows no attributes to set.
    if (call.client().connections().is_read_only()) {
      options.preserve = false;
      options.not_preserved.clear();
    }
    options.progress = [&](std::uint64_t bytes) { call.report().add(0, bytes); };
    copy_all(call.client(), options,
             [&](const CopyResult& result) { print(call, message, result); });
  });
}

}  // namespace

Command copy_command() {
  return {
      .summary = "Copy a file or tree between any two stores, verified",
      .details =
          R"(DEST becomes a copy of SOURCE. Files that are the same are skipped, so running it again
resumes. A file that differs is a failure unless --update is given.

  howdah copy ./exports /warehouse/exports
  howdah copy prod:/warehouse backup:/warehouse --update --delete --preserve
  howdah copy /logs s3a://archive/logs --older-than 30d --move --bandwidth 50M)",
      .options = {&copy_declaration().specs()},
      .takes_messages = true,
      .run = run,
      .step = {
          .check = [](const Invocation& call) { std::ignore = call.options(copy_declaration()); }}};
}

}  // namespace howdah::cli
