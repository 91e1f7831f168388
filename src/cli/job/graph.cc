#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "cli/invocation.h"
#include "cli/job/job.h"

namespace howdah::cli {
namespace {

std::size_t index_of(const Job& job, const Step& step, const Source& source) {
  const auto found = std::ranges::find(job.steps, source.name, &Step::name);
  if (found != job.steps.end()) return static_cast<std::size_t>(found - job.steps.begin());
  const auto name_of = [](const Step& each) { return std::string_view(each.name); };
  job.refuse(
      step, source.line,
      unknown_name("step", source.name,
                   job.steps | std::views::transform(name_of) | std::ranges::to<std::vector>()));
}

/// Adds `index` to `order`, after all that it takes from. `trail` is what waits for it.
// NOLINTNEXTLINE(misc-no-recursion): the number of steps is limited.
void visit(const Job& job, std::size_t index, std::vector<std::string_view>& trail,
           std::vector<std::size_t>& order) {
  if (std::ranges::contains(order, index)) return;
  const Step& step = job.steps[index];
  trail.push_back(step.name);
  for (const Source& source : step.sources) {
    if (const auto first = std::ranges::find(trail, source.name); first != trail.end()) {
      job.refuse(step, source.line,
                 fmt::format("a cycle: {} takes from {}",
                             fmt::join(first, trail.end(), " takes from "), source.name));
    }
    visit(job, index_of(job, step, source), trail, order);
  }
  trail.pop_back();
  order.push_back(index);
}

void sort_steps(Job& job) {
  std::vector<std::size_t> order;
  std::vector<std::string_view> trail;
  for (std::size_t index = 0; index < job.steps.size(); ++index) visit(job, index, trail, order);
  std::vector<Step> sorted;
  sorted.reserve(order.size());
  for (const std::size_t index : order) sorted.push_back(std::move(job.steps[index]));
  job.steps = std::move(sorted);
}

/// The step whose rows or XML this one takes; null if it takes messages or nothing.
const Step* text_source(const Job& job, const Step& step) {
  for (const Source& source : step.sources) {
    const Step& giver = job.steps[index_of(job, step, source)];
    if (!giver.gives_text) continue;
    // A failure would leave a gap in the text, and `original` would come before it is stored.
    if (source.route != Route::success) {
      job.refuse(step, source.line,
                 giver.name + " gives text and no messages, so it has only its success route");
    }
    if (step.sources.size() > 1) {
      job.refuse(step, source.line, giver.name + " gives text, which cannot be mixed with more");
    }
    return &giver;
  }
  return nullptr;
}

Intake intake_of(const Job& job, const Step& step, const Step* text_giver) {
  const Command& command = step.command;
  const bool asks_for_messages = command.always_reads_messages || step.values.contains("stdin");
  const bool takes_text = command.step.takes_text(step.values) && !asks_for_messages;
  if (step.values.contains("lines")) return Intake::lines;
  if (step.sources.empty() && !asks_for_messages)
    return takes_text ? Intake::whole : Intake::nothing;
  if (takes_text && (text_giver != nullptr || !command.takes_messages)) return Intake::whole;
  if (text_giver != nullptr && last_value(text_giver->values, "format") != "jsonl") {
    job.refuse(step, step.sources.front().line,
               fmt::format("it needs messages, so {} needs the format jsonl", text_giver->name));
  }
  return Intake::messages;
}

/// A load reads rows as the step before it writes them.
void agree_on_rows(Step& load, const Step* text_giver) {
  if (text_giver == nullptr) {
    load.values.insert({"format", {"jsonl"}});
    return;
  }
  for (const char* const key : {"format", "header", "delimiter", "input-null", "encoding"}) {
    if (const auto given = text_giver->values.find(key); given != text_giver->values.end()) {
      load.values.insert(*given);
    }
  }
}

void connect(Job& job, std::size_t index) {
  Step& step = job.steps[index];
  const Step* const text_giver = text_source(job, step);
  step.intake = intake_of(job, step, text_giver);
  step.gives_text = step.command.step.gives_text(step.values, step.intake == Intake::messages);
  if (step.operation == "load" && step.intake == Intake::whole && !step.sources.empty()) {
    agree_on_rows(step, text_giver);
  }
  for (const Source& source : step.sources) {
    const std::size_t giver = index_of(job, step, source);
    if (job.steps[giver].execution == Execution::disabled) step.execution = Execution::disabled;
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      std::vector<std::size_t>& below = job.steps[earlier].downstream;
      const bool leads_here = earlier == giver || std::ranges::contains(below, giver);
      if (leads_here && !std::ranges::contains(below, index)) below.push_back(index);
    }
  }
  if (step.execution == Execution::disabled) return;
  for (const Source& source : step.sources) {
    std::vector<std::size_t>& takers =
        job.steps[index_of(job, step, source)].takers[static_cast<std::size_t>(source.route)];
    if (std::ranges::contains(takers, index)) {
      job.refuse(step, source.line, fmt::format("it names a route of {} twice", source.name));
    }
    takers.push_back(index);
  }
}

void settle_failures(const Job& job, Step& step) {
  const bool is_taken = !step.takers_of(Route::failure).empty();
  for (const char* const key : {"on-error", "errors"}) {
    if (!step.values.contains(key) || !(is_taken || step.gives_text)) continue;
    job.refuse(step, step.line_of(key),
               fmt::format("{} does not apply, since {}", key,
                           is_taken ? "a step takes its failures"
                                    : "a failure would leave a gap in its text"));
  }
  if (is_taken) step.values.insert({"on-error", {"continue"}});
}

void refuse_limit_after_state(const Job& job, const Step& step) {
  if (!step.values.contains("state")) return;
  for (const std::size_t index : step.downstream) {
    const Step& later = job.steps[index];
    if (!later.values.contains("limit")) continue;
    job.refuse(later, later.line_of("limit"),
               fmt::format("{} has a state, so what limit leaves out would never come", step.name));
  }
}

}  // namespace

void connect_steps(Job& job) {
  sort_steps(job);
  for (std::size_t index = 0; index < job.steps.size(); ++index) connect(job, index);
  const Step* reader = nullptr;
  for (Step& step : job.steps) {
    if (step.execution == Execution::disabled) continue;
    settle_failures(job, step);
    refuse_limit_after_state(job, step);
    if (!step.sources.empty() || step.intake == Intake::nothing) continue;
    if (reader != nullptr) {
      job.refuse(
          step, step.line,
          fmt::format("{} reads standard input already; give one of them a 'from'", reader->name));
    }
    reader = &step;
  }
}

}  // namespace howdah::cli
