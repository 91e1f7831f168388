#include "base/text.h"
#include "cli/invocation.h"
#include "connection/connections.h"
#include "ops/list/arrivals.h"
#include "ops/list/xml.h"

namespace howdah::cli {
namespace {

struct XmlOptions {
  std::string date_format;
};

const Declaration<XmlOptions>& xml_declaration() {
  static const auto declaration = Declaration<XmlOptions>().add(
      &XmlOptions::date_format, {.name = "date-format",
                                 .value_name = "FORMAT",
                                 .help = "How --format xml writes times, as for strftime"});
  return declaration;
}

/// Under `--stdin`, a directory that cannot be read fails its message once the rest is listed.
std::function<void(const Error&)> on_unreadable(Invocation& call) {
  if (call.reads_messages()) return {};
  return [&call](const Error& error) { call.failed(error); };
}

/// Calls `print(root, step)` for each entry, then `finish`. Without a `finish`, each entry is whole
/// once it is printed, and the state keeps it even if the listing fails later.
void list_with_state(Invocation& call, const ListOptions& options,
                     const std::function<void(const Location&, const WalkStep&)>& print,
                     const std::function<void()>& finish = {}) {
  check_arrivals(options);
  const Location root = call.client().connections().resolve(options.path, Intent::read);
  std::optional<GivenFiles> own;
  GivenFiles* given = nullptr;
  if (!options.state.empty()) {
    given = call.placement() != nullptr ? &call.placement()->open_state(options.state, root.store)
                                        : &own.emplace(options.state, root.store);
  }
  if (options.wait && call.reads_messages()) call.router().flush();
  const auto give = [&](const WalkStep& step) {
    print(root, step);
    if (given != nullptr) call.results().flush();
    call.report().add(1, step.entry.size);
  };
  const Result<void> listed = attempt([&] {
    list_arrivals(root, options, given, give, on_unreadable(call));
    if (finish) finish();
  });
  if (own && (listed || !finish)) own->save();
  unwrap(listed);
}

void print_entries(Invocation& call, const ListOptions& options, const Message& message) {
  Output& results = call.results();
  list_with_state(call, options, [&](const Location&, const WalkStep& step) {
    JsonWriter json = begin_result(results, message, entry_keys);
    results.end_line(json.entry_fields(step.entry));
  });
}

/// A listing that fails midway leaves the document open, so that no parser takes it for whole.
void write_xml(
    Invocation& call, const ListOptions& options, const XmlOptions& xml, Output& out,
    const std::function<void()>& on_whole = [] {}) {
  std::string_view start = xml_listing_start;
  const auto print = [&](const Location& root, const WalkStep& step) {
    out.buffer() += std::exchange(start, {});
    append_xml_entry(out.buffer(), step.entry, root.store->web_url(step.path), xml.date_format);
    out.commit();
  };
  list_with_state(call, options, print, [&] {
    out.buffer().append(start).append(xml_listing_end);
    out.flush();
    on_whole();
  });
}

/// Under `--stdin`, each document is the body of a result.
void print_xml_message(Invocation& call, const ListOptions& options, const XmlOptions& xml,
                       const Message& message) {
  std::string document;
  Output body([&](std::string_view text) {
    if (document.append(text).size() <= max_message_size / 2) return;
    fail(ErrorCode::limit, "{}: the XML is too long for a message; list it without --stdin",
         options.path);
  });
  write_xml(call, options, xml, body, [&] {
    JsonWriter json = begin_result(call.results(), message, {});
    call.results().end_line(json.field("body", document));
    call.results().flush();
  });
}

void check(const Invocation& call) {
  if (call.format() != "xml" && call.values().contains("date-format")) {
    fail(ErrorCode::usage, "--date-format concerns XML; add --format xml");
  }
  check_arrivals(call.options(list_declaration()));
}

bool gives_text(const OptionValues& values, bool reads_messages) {
  return !reads_messages && to_lower(last_value(values, "format").value_or("")) == "xml";
}

void run(Invocation& call) {
  check(call);
  const bool as_xml = call.format() == "xml";
  Binding xml = call.binding(xml_declaration());
  call.for_each(list_declaration(), [&](const ListOptions& options, const Message& message) {
    if (!as_xml) {
      print_entries(call, options, message);
    } else if (call.reads_messages()) {
      print_xml_message(call, options, xml.for_message(message), message);
    } else {
      write_xml(call, options, xml.for_message(message), call.text());
    }
  });
}

}  // namespace

Command list_command() {
  return {
      .summary = "List the entries of a directory",
      .details =
          R"(Entries come in name order, and a directory before its contents. For age, a directory
is as new as the newest file in it, and a file that is being written is new.

  howdah list /data --recursive --only files
  howdah list /logs --glob '**.gz' --glob '!current' --older-than 30d
  howdah list /landing --state ~/landing.state --wait 2h
  howdah list /data --format xml)",
      .options = {&list_declaration().specs(), &xml_declaration().specs()},
      .formats = {"table", "jsonl", "xml"},
      .takes_messages = true,
      .run = run,
      .step = {.check = check, .gives_text = gives_text}};
}

}  // namespace howdah::cli
