#include "ops/info/info.h"

#include "cli/invocation.h"
#include "connection/connections.h"

namespace howdah::cli {
namespace {

constexpr std::string_view details =
    R"(Filters choose what is shown. Totals still count everything, unless --totals shown.
A directory that cannot be read is named in "unreadable", and the exit status is 1.

Examples:
  howdah info /data --depth 3
  howdah info /data --file-filter '.*\.csv' --totals shown --group parent
  howdah info /warehouse --top 20 --by small-files
  howdah info /data --format ncdu | ncdu -f -)";

InfoFormat format_of(const Invocation& call) {
  const std::string_view name = call.format();
  if (name == "nifi-content") return InfoFormat::nifi_content;
  if (name == "nifi-attributes") return InfoFormat::nifi_attributes;
  if (name == "ncdu") return InfoFormat::ncdu;
  // Groups are of JSON, so asking for one on a terminal asks for that.
  const bool grouped = call.values().contains("group") && !call.values().contains("format");
  return name == "table" && !grouped ? InfoFormat::table : InfoFormat::jsonl;
}

void check_usage(const Invocation& call, InfoFormat format) {
  if (format == InfoFormat::ncdu && call.reads_messages()) {
    fail(ErrorCode::usage, "--format ncdu holds one tree, so it does not go with --stdin");
  }
  if (format != InfoFormat::table && call.values().contains("depth") &&
      !call.values().contains("top")) {
    fail(ErrorCode::usage,
         "--depth concerns --format table and --top; see --no-recurse and --group");
  }
  // A template can be judged only once a message has filled it in.
  const auto is_template = [&](std::string_view name) {
    return last_value(call.values(), name).value_or("").contains("${");
  };
  if (!is_template("group") && !is_template("top")) {
    check_info_layout(call.options(info_declaration()), format);
  }
}

void run(Invocation& call) {
  const InfoFormat format = format_of(call);
  check_usage(call, format);
  call.for_each(info_declaration(), [&](const InfoOptions& options, const Message& message) {
    if (call.format() == "table") call.results().flush();  // Rows for earlier messages.
    const InfoResult result =
        summarize(call.client().connections().resolve(options.path, Intent::read), options,
                  *make_info_printer(options, format, call.out(), message),
                  [&](const Entry& entry) { call.report().add(1, entry.size); });
    for (const Error& error : result.errors) call.failed(error);
  });
}

}  // namespace

Command info_command() {
  return {.summary = "Describe a tree, with its totals",
          .details = details,
          .options = {&info_declaration().specs()},
          .formats = {"table", "jsonl", "nifi-content", "nifi-attributes", "ncdu"},
          .takes_messages = true,
          .run = run,
          .step = {.check = [](const Invocation& call) { check_usage(call, format_of(call)); }}};
}

}  // namespace howdah::cli
