// A job, as its file describes it. docs/commands/run.md has the format.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/secrets.h"
#include "ops/connection/lookup.h"

namespace howdah::cli {

enum class Route : std::uint8_t { success, failure, not_found, original };
inline constexpr std::array<std::string_view, 4> route_names{"success", "failure", "not-found",
                                                             "original"};

enum class Execution : std::uint8_t { execute, validate_and_execute, disabled };
inline constexpr std::array<std::string_view, 3> execution_names{"execute", "validate-and-execute",
                                                                 "disabled"};

inline constexpr int job_format_version = 1;

/// How a step reads its input.
enum class Intake : std::uint8_t {
  nothing,
  messages,
  /// As `write --lines` does.
  lines,
  /// All of it, as one body or one table, which it commits at the end.
  whole,
};

/// One item of a step's `from`.
struct Source {
  std::string name;
  Route route = Route::success;
  int line = 0;
};

struct Step {
  std::string name;
  int line = 0;
  Execution execution = Execution::execute;
  std::vector<Source> sources;
  std::string_view operation;
  Command command;
  OptionValues values;
  /// Where each of `values` stands.
  std::map<std::string, int, std::less<>> lines;

  // Filled in by `connect_steps`.
  Intake intake = Intake::nothing;
  /// Its success route carries rows or XML, and no messages.
  bool gives_text = false;
  /// For each route, the steps that take it and are not disabled.
  std::array<std::vector<std::size_t>, route_names.size()> takers;
  /// Every step downstream, at any distance, disabled or not.
  std::vector<std::size_t> downstream;

  [[nodiscard]] const std::vector<std::size_t>& takers_of(Route route) const {
    return takers[static_cast<std::size_t>(route)];
  }
  [[nodiscard]] int line_of(std::string_view option) const {
    const auto found = lines.find(option);
    return found == lines.end() ? line : found->second;
  }
};

struct Job {
  std::string file;
  /// Once connected, each stands after those that it takes from.
  std::vector<Step> steps;
  std::vector<FoundConnection> connections;
  /// Those among the steps' values.
  Secrets secrets{std::span<const std::string>()};

  /// "FILE:LINE: step NAME".
  [[nodiscard]] std::string place_of(const Step& step, int line) const;
  /// Throws `configuration`.
  [[noreturn]] void refuse(const Step& step, int line, std::string_view reason) const;
};

/// The keys that an operation has in a job.
std::vector<OptionSpec> step_options(const Command& command);

/// Reads the file, and checks its keys. Throws `configuration`, with the line.
Job read_job(const std::string& file);

/// Orders the steps, and works out what flows between them. Throws as `read_job` does.
void connect_steps(Job& job);

/// The JSON Schema of job files, as one line.
std::string job_schema();

/// The one of `known` that `given` may be a misspelling of.
std::optional<std::string_view> nearest_name(std::string_view given,
                                             const std::vector<std::string_view>& known);

/// "there is no `what` 'given'", with the nearest of `known`, or else all of them.
std::string unknown_name(std::string_view what, std::string_view given,
                         const std::vector<std::string_view>& known);

}  // namespace howdah::cli
