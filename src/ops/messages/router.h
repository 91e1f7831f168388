#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/message.h"
#include "base/output.h"
#include "base/side_file.h"

namespace howdah {

enum class OnError : std::uint8_t { stop, keep_going };

struct MessageOptions {
  /// By default a failure stops the run, unless there is an `errors` file.
  std::optional<OnError> on_error;
  /// The local file that takes failed messages.
  std::string errors;
};

/// Opens a result: the headers of `message`, but for `own_keys`, which the caller now writes.
/// `Output::end_line` closes it.
JsonWriter begin_result(Output& results, const Message& message,
                        std::span<const std::string_view> own_keys);

/// Reads a line of input into `message`, and returns false for a blank one. For a line that is no
/// message it gives the error, and `message` holds the line under the key "input".
Result<bool> read_message(Message& message, std::string_view line, std::size_t line_number,
                          std::string_view body_key = "body");

/// Whether the message's `status` says that an earlier command did not do its work.
bool is_passed_on(const Message& message);

/// Sends each message that gives no ordinary result where it belongs.
class MessageRouter {
 public:
  struct Hooks {
    std::function<void(const Error&)> on_first_failure = [](const Error&) {};
    /// Gives an error as it may be printed.
    std::function<Error(const Error&)> hide_secrets = std::identity();

    // For the steps of a job.
    std::function<void(const Message&, const Error&)> on_failure;
    /// Hears of each message whose work has ended, however it did, in the input's order.
    std::function<void()> on_handled;
    /// Takes each message that succeeded, as it came in.
    Output* originals = nullptr;
    /// Members as JSON, which are laid over each message of the input.
    std::string headers;
    bool missing_is_failure = false;
  };

  /// `input_fd` is what the messages are read from.
  MessageRouter(const MessageOptions& options, Output& results, int input_fd, Hooks hooks);

  [[nodiscard]] Output& results() const { return *results_; }
  [[nodiscard]] bool stops_on_error() const { return stops_on_error_; }
  /// Whether failed messages come out, as results or in the file.
  [[nodiscard]] bool prints_failures() const { return !stops_on_error_ || errors_file_; }
  /// Whether no further message may be started. Those in flight are still reported.
  [[nodiscard]] bool stopped() const { return stops_on_error_ && failures_ > 0; }
  [[nodiscard]] std::uint64_t failures() const { return failures_; }

  [[nodiscard]] bool keeps_originals() const { return hooks_.originals != nullptr; }
  /// A line of input with `Hooks::headers`, if it is an object. Valid until the next call.
  std::string_view with_headers(std::string_view line);

  /// Call once the work for a message has ended, however it did.
  void done(const Message& message);
  /// Call once for each message, after its result.
  void handled() const {
    if (hooks_.on_handled) hooks_.on_handled();
  }
  void pass_on(const Message& message);
  void not_found(const Message& message);
  /// `error_flag`, if given, is a further key that is true in the result. Settings that are wrong
  /// would fail every message, so such an error is thrown on.
  void fail(const Message& message, const Error& error, std::string_view error_flag = {});
  /// As `fail`, for a failure that the caller has printed as a result.
  void count_failure(const Message& message, const Error& error);
  /// `not_found` or `fail`, as the error says.
  void route(const Message& message, const Error& error);

  /// Call before waiting for input.
  void flush();
  /// Call at the end of a run that read all its input: it leaves no older failures in the file.
  void finish();

 private:
  Output* results_;
  bool stops_on_error_;
  Hooks hooks_;
  std::optional<SideFile> errors_file_;
  Output errors_;
  std::uint64_t failures_ = 0;
  /// The line of the last message that did not succeed.
  std::optional<std::size_t> last_diverted_;
  std::string line_;
};

}  // namespace howdah
