#pragma once

#include <cstddef>
#include <initializer_list>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/spread/access.h"
#include "ops/spread/sheet.h"
#include "ops/spread/spread.h"

namespace howdah::spread {

struct Task {
  /// Where it runs best.
  std::vector<std::string> hosts;
  SheetWriter sheet;
};

/// What every operation's driver needs: the request's options, and a way to have tasks run.
class Job {
 public:
  /// `run` must outlive it.
  Job(const Sheet& request, const RunTasks& run);

  [[nodiscard]] const std::string& operation() const { return operation_; }
  [[nodiscard]] const Client& client() const { return client_; }

  /// Throws `usage` if one of these options was given.
  void refuse(std::initializer_list<std::string_view> names, std::string_view reason) const;
  /// Takes out an option that the operation lacks on one machine.
  std::optional<std::string> take(std::string_view name);
  /// The other options, which tasks get from `task_options`.
  template <class Options>
  Options bind(const Declaration<Options>& declaration) {
    share_options(declaration.specs());
    return Binding(declaration, values_, false).options();
  }

  /// Lets tasks `reach` a location, which the user wrote as `given`.
  void grant(std::string_view role, std::string_view given, const Location& location);
  /// What all tasks are told.
  SheetWriter& shared() { return shared_; }
  /// Gives the report of one attempt at each.
  std::vector<Sheet> run(const std::vector<Task>& tasks);

 private:
  void share_options(const std::vector<OptionSpec>& specs);

  const RunTasks& run_;
  std::string id_;
  std::string operation_;
  OptionValues values_;
  Client client_;
  SheetWriter shared_;
  std::list<Grant> grants_;
  std::size_t tasks_run_ = 0;
};

/// The job's options, with a stand-in for each path.
template <class Options>
Options task_options(const Sheet& job, const Declaration<Options>& declaration) {
  return Binding(declaration, read_options(job, "option"), false).options();
}

/// Throws unless this release can run `task`, and it is one of `job`.
SheetWriter begin_report(const Sheet& job, const Sheet& task);

/// Whether another attempt, perhaps on another machine, may not meet this error.
bool may_pass(const Error& error);

}  // namespace howdah::spread
