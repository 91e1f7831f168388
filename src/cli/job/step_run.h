#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "cli/job/display.h"
#include "cli/job/streams.h"

namespace howdah::cli {

/// What the runner holds for one step. Members that are not atomic belong to the step's thread
/// until that has ended.
struct StepRun {
  enum class State : std::uint8_t { disabled, checked, running, done, failed, stopped };

  const Step* step = nullptr;
  std::atomic<State> state = State::disabled;
  std::stop_source stop;
  /// Its results tell of changes: its own, or those of a step before it.
  bool gives_records = false;
  /// None if it takes no such results and no failures.
  std::optional<Backlog> backlog;
  /// None for a first step.
  std::optional<Inlet> inlet;
  /// A step upstream had a failure, so the input may lack something.
  std::atomic<bool> has_gaps = false;
  /// How many more results `--validate` shows.
  std::atomic<std::size_t> to_preview = 0;
  /// It was stopped because no preview needs more of it.
  std::atomic<bool> is_spent = false;

  Report report;
  StepTotals totals;
  /// The `path` of each message that failed; an empty one stands for any.
  std::set<std::string> failed_paths;
  /// Its state files, by path.
  std::map<std::string, GivenFiles> states;
  std::jthread thread;

  void note_failure(const Message& message);
  void note_handled();
  GivenFiles& open_state(const std::string& path, const std::shared_ptr<Store>& store,
                         GivenFiles::Use use);
  /// Its line of the closing table, once it has ended.
  [[nodiscard]] StepTotals closing_totals() const;
};

/// Whether the step prints what it has changed, which must then not go unseen.
bool changes_things(const Step& step);

/// Prints the records that steps which did not end well have left. One that waited for several of
/// them comes once.
void print_backlogs(const std::deque<StepRun>& runs, Display& display);

/// The step's options for `--validate`: a dry run if it has one, and no side files.
OptionValues rehearsal_values(const Step& step);

/// Gives an error that ended a step without messages to the route or the option that asks for it.
/// Returns false if there is none, or if the error is not of that kind.
bool route_error(const StepRun& run, Invocation& call, const Error& error);

}  // namespace howdah::cli
