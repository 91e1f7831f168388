// One job over several machines. The driver plans tasks and commits; someone else carries the tasks
// to the machines and their reports back. All that travels is text (sheet.h, docs/spark.md).
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::spread {

/// Has `run_task(job, task)` called for each task, and gives one report for each, in order. A task
/// may be run any number of times, also at once, and the report may be of any of those attempts.
/// `job` may hold delegation tokens.
using RunTasks = std::function<std::vector<std::string>(const std::string& job,
                                                        const std::vector<std::string>& tasks)>;

/// Runs the `extract`, `load` or `copy` of `request`, and gives its results. `run` is called on
/// this thread, and again if some tasks must be redone.
std::string drive(std::string_view request, const RunTasks& run);

/// Makes one attempt, and gives its report. It throws where another attempt may fare better.
std::string run_task(std::string_view job, std::string_view task);

}  // namespace howdah::spread
