// The blocking half of `write`: what a worker thread does to one file.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "howdah/write.h"
#include "ops/copy/copier.h"
#include "ops/write/targets.h"

namespace howdah::writing {

/// The shared fate of one message, or of the appends to one file between two syncs. The members
/// from `begun` on belong to the workers until the queue sets `done`.
struct Delivery {
  /// The number of its first message.
  std::uint64_t first = 0;
  /// The size of its bodies.
  std::size_t held = 0;
  bool done = false;
  /// Some of its bytes have gone to a file that is being appended to.
  bool begun = false;
  bool skipped = false;
  /// `cancelled` means that nothing was written, and that nothing went wrong with it.
  std::optional<Error> error;
  /// The size of its source.
  std::uint64_t copied = 0;
  /// Set if the counter had to move on.
  TargetPtr renamed;
};

/// How far an append goes: the last two end its delivery.
enum class StepEnd : std::uint8_t { none, sync, close };

struct Step {
  WriteMode mode = WriteMode::append;
  /// Written after the source, if there is one.
  std::string bytes;
  std::optional<Location> source;
  StepEnd end = StepEnd::close;
  bool skip_existing = false;
  bool appendable = false;
  /// If set, gives the name to try next when `create` finds one taken.
  std::function<TargetPtr()> another_name;
  std::shared_ptr<Delivery> delivery;
};

/// What the steps of a run share. Thread-safe.
class StepRunner {
 public:
  /// Once a step has failed, `stop_on_error` drops those of later messages that have not begun.
  StepRunner(bool stop_on_error, int input_fd, OnBytes on_bytes);

  /// Leaves the result in the step's delivery. `appender` is the target's open file, if any.
  void run(const Step& step, const Target& target, std::unique_ptr<Writer>& appender);

  /// Closes `appender` if it is open. All that it was given must have been synced.
  Result<void> close(std::unique_ptr<Writer>& appender) const;

  void note_failure(std::uint64_t message_number);
  [[nodiscard]] bool stopped() const { return last_wanted_ != no_limit; }

  /// Cancels everything but appends to open files: these are short, and should not end torn.
  void wind_down() { winding_down_.request_stop(); }
  void cancel_all();

 private:
  static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

  void check_wanted(const Delivery& delivery) const;
  void append(const Step& step, const Target& target, std::unique_ptr<Writer>& appender);
  void write_whole(const Step& step, const Target& target);

  bool stop_on_error_;
  int input_fd_;
  Copier copier_;
  std::atomic<std::uint64_t> last_wanted_ = no_limit;
  std::stop_source winding_down_;
  std::stop_source giving_up_;
};

}  // namespace howdah::writing
