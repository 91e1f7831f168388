#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/call_window.h"
#include "base/output.h"
#include "base/worker_pool.h"
#include "cli/dfs/arguments.h"
#include "cli/dfs/paths.h"
#include "cli/secrets.h"

namespace howdah::cli::dfs {

using Visit = std::function<void(const Item&)>;

/// One run of one command. Its work may go on in parallel, while all that it prints comes out in
/// the order in which a command that did one thing at a time would have printed it.
class Shell {
 public:
  Shell(std::string_view name, Arguments given, ClientOptions options, const Secrets& secrets,
        bool changes);

  Arguments arguments;
  Paths paths;

  /// Expands the arguments that are left, and reports those that match nothing.
  std::vector<Item> take_items(bool must_match = true);
  /// The same for arguments that are local names.
  std::vector<Item> take_local_items();

  /// Visits items that exist and reports the others, unless there is a `missing` for them. What a
  /// visit throws is reported. It returns once all that was started has ended.
  void each(std::span<const Item> items, const Visit& visit, const Visit& missing = {});
  void each(const Visit& visit, const Visit& missing = {}) { each(take_items(), visit, missing); }

  // For visits.

  /// Hands the result of `call` to `take` in its turn, on this thread, and reports what that
  /// throws.
  template <class T, class Take>
  void then(Future<T> call, Take take) {
    // No copy may stay on a store's own thread, where it could be the last to hold that store.
    add(call.map(
        [take = std::make_unique<Take>(std::move(take))](Result<T> result) mutable -> Ending {
          return [take = std::move(take), result = std::move(result)]() mutable {
            (*take)(std::move(result));
          };
        }));
  }
  /// Only reports its failure.
  void then(Future<void> call);
  /// Runs `step` once all that was started before has ended.
  void in_turn(std::function<void()> step);
  /// Runs blocking `work` on another thread. It must not use the Shell.
  void in_parallel(std::function<void()> work);
  WorkerPool& pool() { return *pool_; }
  /// Waits for what was started on `at`, above it or below it, if that was claimed.
  void claim(const Location& at);
  void drain();

  /// Text for standard output. If nothing reads it any more, changes still go on, as in Java.
  void print(std::string_view text);
  /// Bytes for standard output. Only in turn.
  void print_data(std::string_view bytes);
  void flush() { out_.flush(); }
  /// Text for standard error.
  void note(std::string_view text);
  /// A line that Java would log at the level INFO.
  void log(std::string_view source, std::string_view text);
  /// A line for standard error, after the command's name.
  void warn(std::string_view text);
  /// Warns and makes the run fail. An error that `ends_run` is thrown instead.
  void report(const Error& error);
  /// Runs `work`, reports what it throws, and returns whether it threw nothing.
  bool guard(const std::function<void()>& work);

  /// Makes the run fail without a word.
  void fail_quietly() { ++failures_; }
  [[nodiscard]] std::size_t failures() const { return failures_; }

 private:
  using Ending = std::move_only_function<void()>;

  void add(Future<Ending> call);
  void end(Result<Ending> ending);
  [[nodiscard]] bool is_in_turn() const { return is_ending_ || window_.empty(); }
  void send(std::string_view bytes);

  std::string name_;
  const Secrets& secrets_;
  bool changes_;
  bool is_terminal_;
  bool reader_has_gone_ = false;
  Output out_;
  std::size_t failures_ = 0;
  bool is_ending_ = false;
  CallWindow<std::monostate, Ending> window_;
  std::set<std::string, std::less<>> claimed_;
  std::string last_claim_;
  std::optional<WorkerPool> pool_;
};

}  // namespace howdah::cli::dfs
