#pragma once

#include <optional>
#include <string_view>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/report.h"
#include "howdah/client.h"
#include "ops/messages/pipeline.h"
#include "ops/options/binding.h"

namespace howdah::cli {

/// One run of one command: what it was given, and where its output goes.
class Invocation {
 public:
  /// Throws `usage`.
  Invocation(const Command& command, OptionValues values, Console& console, Report& report);

  [[nodiscard]] const Client& client() const { return client_; }
  /// The texts that were given, by option name.
  [[nodiscard]] const OptionValues& values() const { return values_; }
  /// One of the command's `formats`.
  [[nodiscard]] std::string_view format() const { return format_; }
  /// Whether `--stdin` was given.
  [[nodiscard]] bool reads_messages() const { return reads_messages_; }

  /// The options as they were typed, with no template expanded.
  template <class Options>
  [[nodiscard]] Options options(const Declaration<Options>& declaration) const {
    return Binding(declaration, values_, false).options();
  }

  /// The options, with their templates under `--stdin`.
  template <class Options>
  [[nodiscard]] Binding<Options> binding(const Declaration<Options>& declaration) const {
    return {declaration, values_, reads_messages_};
  }

  /// Calls `handle(options, message)` for each message under `--stdin`, and otherwise once, with an
  /// empty message.
  template <class Options, class Handle>
  void for_each(const Declaration<Options>& declaration, const Handle& handle) {
    Binding<Options> bound = binding(declaration);
    const auto run = [&](const Message& message) { handle(bound.for_message(message), message); };
    if (reads_messages_) {
      MessagePipeline(input(), router()).run_each(run);
    } else {
      run(Message());
    }
  }

  /// Standard input, and where its failed messages go: for a MessagePipeline of the command's own.
  LineInput& input();
  MessageRouter& router();

  /// Takes whole lines of JSON, which become rows if the format is "table". It is `out` otherwise.
  Output& results() { return format_ == "table" ? rows_ : out(); }
  /// Standard output, for a format that the command writes itself.
  Output& out() { return console_->out(); }
  [[nodiscard]] bool out_is_terminal() const { return console_->out_is_terminal(); }
  Report& report() { return *report_; }
  [[nodiscard]] const Secrets& secrets() const { return console_->secrets(); }

  /// Prints one line on standard error.
  void note(std::string_view text);
  /// Prints an error that does not end the run, and makes the exit status 1.
  void failed(const Error& error);

  /// Writes whatever is still buffered, and says how many messages failed.
  void finish();

 private:
  void print_rows(std::string_view lines);

  const Command* command_;
  OptionValues values_;
  Console* console_;
  Report* report_;
  Client client_;
  std::string_view format_;
  bool reads_messages_;
  Output rows_;
  std::optional<LineInput> input_;
  std::optional<MessageRouter> router_;
};

/// The last text given for a command-line flag that no declaration holds.
std::optional<std::string> last_value(const OptionValues& values, std::string_view name);

}  // namespace howdah::cli
