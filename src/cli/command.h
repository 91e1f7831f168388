// A command is one file in cli/commands, and one line in cli/registry.cc.
//
//     Command list_command() {
//       return {.summary = "List the entries of a directory",
//               .options = {&list_declaration().specs()},
//               .takes_messages = true,
//               .run = [](Invocation& call) {
//                 call.for_each(list_declaration(), [&](const ListOptions& options,
//                                                       const Message& message) {
//                   list(call.client(), options, [&](const Entry& entry) {
//                     JsonWriter json = begin_result(call.results(), message, entry_keys);
//                     call.results().end_line(json.entry_fields(entry));
//                     call.report().add(1, entry.size);
//                   });
//                 });
//               }};
//     }
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/table.h"
#include "ops/options/binding.h"

namespace howdah::cli {

class Invocation;

/// What a job must know of a command to run it as a step.
struct StepTraits {
  /// Throws for options that are wrong, and touches nothing. Without it, the command is no step.
  void (*check)(const Invocation& call) = nullptr;
  /// What `run --validate` calls in place of `run`, unless that changes nothing or has a `dry-run`.
  void (*rehearse)(Invocation& call) = nullptr;
  /// Whether, without messages, it reads all of its input as one text.
  bool (*takes_text)(const OptionValues& values) = [](const OptionValues&) { return false; };
  /// Whether it prints to `Invocation::text`, in place of results.
  bool (*gives_text)(const OptionValues& values, bool reads_messages) = [](const OptionValues&,
                                                                           bool) { return false; };
};

struct Command {
  /// One line for the list of commands.
  std::string_view summary;
  /// What help prints after the usage line, as it is: paragraphs and examples.
  std::string_view details;
  /// The operation's declared options, then any that only the command line has.
  std::vector<const std::vector<OptionSpec>*> options;
  /// The values of `--format`, where "table" is the default on a terminal and "jsonl" elsewhere.
  /// Empty if the operation has a `--format` of its own.
  std::vector<std::string_view> formats{"table", "jsonl"};
  /// Whether it has `--stdin`, `--on-error` and `--errors`.
  bool takes_messages = false;
  /// Whether `--stdin` goes without saying.
  bool always_reads_messages = false;
  /// How a line of `Invocation::results` looks in a table.
  std::string (*table_row)(const Message& result) = entry_row;
  /// What it throws ends the run, with the exit status of the error's code.
  void (*run)(Invocation& call) = nullptr;
  StepTraits step;
};

Command list_command();
Command info_command();
Command delete_command();
Command restore_command();
Command write_command();
Command copy_command();
Command extract_command();
Command load_command();
Command splits_command();
Command dfs_command();
Command run_command();
Command spread_command();
Command token_command();
Command connection_command();
Command doctor_command();

/// Only the command that is asked for is built.
struct RegisteredCommand {
  std::string_view name;
  Command (*make)();
  /// Whether its output records no change, so that Ctrl-C need not wait for it to be read.
  bool only_reads = false;
};

/// In the order that help shows them.
std::span<const RegisteredCommand> registered_commands();

}  // namespace howdah::cli
