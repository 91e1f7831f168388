#pragma once

#include <optional>
#include <string_view>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/placement.h"
#include "cli/report.h"
#include "howdah/client.h"
#include "ops/messages/pipeline.h"
#include "ops/options/binding.h"

namespace howdah::cli {

/// One run of one command: what it was given, and where its output goes.
class Invocation {
 public:
  /// With `placement`, which must outlive this, it is a step of a job. Throws `usage`.
  Invocation(const Command& command, OptionValues values, Console& console, Report& report,
             const Placement* placement = nullptr);

  [[nodiscard]] const Client& client() const { return client_; }
  /// The texts that were given, by option name.
  [[nodiscard]] const OptionValues& values() const { return values_; }
  /// One of the command's `formats`.
  [[nodiscard]] std::string_view format() const { return format_; }
  /// Whether `--stdin` was given.
  [[nodiscard]] bool reads_messages() const { return reads_messages_; }
  /// Null on the command line.
  [[nodiscard]] const Placement* placement() const { return placement_; }
  /// The message that is being handled; without messages, the headers that a job gives.
  [[nodiscard]] const Message& message() const { return *message_; }
  /// Whether a template keeps an option unknown until its message comes, the first path apart.
  [[nodiscard]] bool awaits_options() const;

  /// The options. Under `--stdin`, those that hold templates are at their defaults.
  template <class Options>
  [[nodiscard]] Options options(const Declaration<Options>& declaration) const {
    Binding<Options> bound = binding(declaration);
    return reads_messages_ ? bound.options() : bound.for_message(message());
  }

  /// The options, with their templates under `--stdin`.
  template <class Options>
  [[nodiscard]] Binding<Options> binding(const Declaration<Options>& declaration) const {
    return {declaration, values_, reads_messages_ || placement_ != nullptr};
  }

  /// Calls `handle(options, message)` for each message under `--stdin`, and otherwise once, with
  /// `message`.
  template <class Options, class Handle>
  void for_each(const Declaration<Options>& declaration, const Handle& handle) {
    Binding<Options> bound = binding(declaration);
    for_each_message([&](const Message& each) { handle(bound.for_message(each), each); });
  }
  void for_each_message(const std::function<void(const Message&)>& handle);

  /// Standard input, and where its failed messages go: for a MessagePipeline of the command's own.
  LineInput& input();
  [[nodiscard]] int input_fd() const;
  MessageRouter& router();

  /// Takes whole lines of JSON, which become rows if the format is "table". It is `out` otherwise.
  Output& results() { return format_ == "table" ? rows_ : out(); }
  /// Standard output, for a format that the command writes itself. In a job, only JSON Lines.
  Output& out() { return placement_ != nullptr ? *placement_->results : console_->out(); }
  /// Standard output, for any other text.
  Output& text() { return placement_ != nullptr ? *placement_->text : console_->out(); }
  [[nodiscard]] bool out_is_terminal() const {
    return placement_ == nullptr && console_->out_is_terminal();
  }
  Console& console() { return *console_; }
  Report& report() { return *report_; }
  [[nodiscard]] const Secrets& secrets() const { return console_->secrets(); }

  /// Prints one line on standard error.
  void note(std::string_view text);
  /// Prints an error that does not end the run, and makes the exit status 1.
  void failed(const Error& error);
  /// The same, for an error that has also been printed in a result.
  void failed_in_result(const Error& error);

  /// Writes whatever is still buffered, and says how many messages failed.
  void finish();

 private:
  void print_rows(std::string_view lines);

  const Command* command_;
  OptionValues values_;
  Console* console_;
  Report* report_;
  const Placement* placement_;
  Message no_headers_;
  const Message* message_;
  Client client_;
  std::string_view format_;
  bool reads_messages_;
  Output rows_;
  std::optional<LineInput> input_;
  std::optional<MessageRouter> router_;
};

/// The last text given for a command-line flag that no declaration holds.
std::optional<std::string> last_value(const OptionValues& values, std::string_view name);

/// Whether such a flag is on.
bool has_flag(const OptionValues& values, std::string_view name);

}  // namespace howdah::cli
