#include "cli/job/step_run.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <vector>

#include "base/fnv.h"
#include "base/output.h"

namespace howdah::cli {
namespace {

constexpr std::size_t max_failed_paths = 100'000;

bool has_dry_run(const Step& step) {
  return std::ranges::contains(step_options(step.command), "dry-run", &OptionSpec::name);
}

/// The headers, with the step's own path, so that the next step knows what the error is about.
Message subject_of(const Step& step, const Message& headers) {
  const OptionSpec first = step_options(step.command).front();
  std::optional<std::string> path = last_value(step.values, first.name);
  if (!path || first.kind != ValueKind::path) return headers;
  Template(*path, TemplateKind::path).expand(*path, headers);
  std::string text;
  JsonWriter json(text);
  headers.write_headers(json.begin_object(), std::array<std::string_view, 1>{"path"});
  json.field("path", *path).end_object();
  return Message(text);
}

}  // namespace

void StepRun::note_failure(const Message& message) {
  ++totals.failed;
  const bool has_room = failed_paths.size() < max_failed_paths;
  failed_paths.emplace(has_room ? message.header("path").value_or("") : "");
}

void StepRun::note_handled() {
  // A step that is stopping leaves some messages out, so its count no longer says which are left.
  if (backlog && !stop.stop_requested()) backlog->take_one();
}

GivenFiles& StepRun::open_state(const std::string& path, const std::shared_ptr<Store>& store,
                                GivenFiles::Use use) {
  GivenFiles& given = states.try_emplace(path, path, store, use).first->second;
  if (!given.is_about(*store)) {
    fail(ErrorCode::usage, "{}: is about another store than {}; use a state file for each", path,
         store->url("/"));
  }
  return given;
}

StepTotals StepRun::closing_totals() const {
  constexpr std::array<std::string_view, 6> names{"disabled", "checked", "running",
                                                  "done",     "failed",  "stopped"};
  StepTotals all = totals;
  all.step = step;
  all.state = names[static_cast<std::size_t>(state.load())];
  all.count = report.count;
  all.bytes = report.bytes;
  return all;
}

bool changes_things(const Step& step) {
  return !step.gives_text && (step.command.step.rehearse != nullptr || has_dry_run(step));
}

void print_backlogs(const std::deque<StepRun>& runs, Display& display) {
  const CleanupScope cleanup;
  std::vector<const StepRun*> left;
  for (const StepRun& run : runs) {
    if (run.backlog && run.state != StepRun::State::done) left.push_back(&run);
  }
  std::unordered_set<std::uint64_t> earlier;
  for (const StepRun* run : left) {
    const std::string& name = run->step->sources.front().name;
    const auto giver = std::ranges::find(runs, name, [](auto& each) { return each.step->name; });
    std::vector<std::uint64_t> own;
    Output out([&](std::string_view lines) { display.print(*giver->step, lines, false); });
    run->backlog->for_each([&](std::string_view line) {
      const std::uint64_t digest = fnv1a(line);
      if (earlier.contains(digest)) return;
      if (run != left.back()) own.push_back(digest);
      out.buffer().append(line);
      out.commit();
    });
    out.flush();
    earlier.insert(own.begin(), own.end());
  }
}

OptionValues rehearsal_values(const Step& step) {
  OptionValues values = step.values;
  if (has_dry_run(step)) values["dry-run"] = {"true"};
  if (values.erase("errors") > 0) values.insert({"on-error", {"continue"}});
  if (values.contains("rejects")) values["rejects"] = {"/dev/null"};
  return values;
}

bool route_error(const StepRun& run, Invocation& call, const Error& error) {
  const Step& step = *run.step;
  if (step.intake == Intake::messages || step.intake == Intake::lines ||
      error.code() == ErrorCode::cancelled || category_name(error.code()) == "usage") {
    return false;
  }
  const Message subject = subject_of(step, call.message());
  if (error.code() == ErrorCode::not_found && !step.takers_of(Route::not_found).empty()) {
    // `delete` has printed each missing path itself.
    call.router().flush();
    if (run.totals.not_found == 0) call.router().not_found(subject);
    return true;
  }
  if (call.router().stops_on_error()) return false;
  call.router().fail(subject, error);
  return true;
}

}  // namespace howdah::cli
