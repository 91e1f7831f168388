#include "cli/dfs/dfs.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "cli/dfs/shell.h"
#include "cli/dfs/verbs.h"
#include "cli/signals.h"
#include "connection/cluster_settings.h"

namespace howdah::cli::dfs {
namespace {

constexpr int exit_misuse = 255;
constexpr int exit_signal = 128;
constexpr std::string_view usage_start = "Usage: hadoop fs [generic options]";
constexpr std::string_view generic_help = R"(
Generic options, which come before the command:
-conf <file>              a site file to read after the usual ones
-D <key>=<value>          one setting, which wins over the files
-fs <uri>                 the default file system
-tokenCacheFile <file>    a file of delegation tokens
-jt, -files, -libjars and -archives are taken, and have no effect.

)";

const Verbs& all_verbs();

const Verb* find_verb(std::string_view name) {
  const auto found = std::ranges::find(all_verbs(), name, &Verb::name);
  return found == all_verbs().end() ? nullptr : &*found;
}

std::string synopsis_of(const Verb& verb) {
  return fmt::format("-{}{}{}", verb.name, verb.synopsis.empty() ? "" : " ", verb.synopsis);
}

std::string usage_of(const Verb& verb) {
  return fmt::format("{} {}\n", usage_start, synopsis_of(verb));
}

std::string help_of(const Verb& verb) {
  std::string text = synopsis_of(verb) + " :\n";
  if (!verb.replacement.empty()) {
    return text + fmt::format("  An old spelling of '{}'.\n", verb.replacement);
  }
  for (const std::string_view line : split(trim(verb.help), '\n')) {
    text += line.empty() ? "\n" : fmt::format("  {}\n", line);
  }
  return text;
}

std::string overview(bool with_help) {
  std::string text = fmt::format("{}\n", usage_start);
  std::string help;
  for (const Verb& verb : all_verbs()) {
    if (!verb.replacement.empty()) continue;
    text += fmt::format("\t[{}]\n", synopsis_of(verb));
    if (with_help) help += "\n" + help_of(verb);
  }
  return text.append(help).append(generic_help);
}

void explain(Shell& shell, bool with_help) {
  if (shell.arguments.words.empty()) shell.print(overview(with_help));
  for (const std::string& name : shell.arguments.words) {
    const Verb* const verb = find_verb(name);
    if (verb == nullptr) misuse(fmt::format("`{}': Unknown command", name));
    shell.print(with_help ? help_of(*verb) : usage_of(*verb));
  }
}

const Verbs& all_verbs() {
  static const Verbs verbs = [] {
    Verbs all{{.name = "help",
               .synopsis = "[cmd ...]",
               .help = "Describes the commands that are named, or all.",
               .run = [](Shell& shell) { explain(shell, true); }},
              {.name = "usage",
               .synopsis = "[cmd ...]",
               .help = "Gives the synopsis of the commands that are named, or of all.",
               .run = [](Shell& shell) { explain(shell, false); }}};
    for (const auto family : {acl_verbs, block_verbs, copy_verbs, create_verbs, display_verbs,
                              inspect_verbs, join_verbs, list_verbs, permission_verbs, remove_verbs,
                              snapshot_verbs, usage_verbs, xattr_verbs}) {
      std::ranges::copy(family(), std::back_inserter(all));
    }
    std::ranges::sort(all, {}, &Verb::name);
    return all;
  }();
  return verbs;
}

/// Takes one generic option, written "-fs X", "--fs X", "-fs=X" or "-Dkey=value".
std::optional<std::pair<std::string, std::string>> take_generic(Arguments& arguments) {
  if (arguments.words.empty() || !arguments.words.front().starts_with('-')) return std::nullopt;
  const std::string word = arguments.words.front();
  const std::string option = word.substr(word.starts_with("--") ? 2 : 1);
  const std::string name = option.starts_with('D') ? "D" : option.substr(0, option.find('='));
  if (!std::ranges::contains(split("fs conf D tokenCacheFile jt files libjars archives", ' '),
                             name)) {
    return std::nullopt;
  }
  if (name == option && arguments.words.size() < 2) return std::nullopt;
  arguments.take_first();
  if (name == option) return std::pair(name, arguments.take_first());
  return std::pair(name, option.substr(name.size() + (option[name.size()] == '=' ? 1 : 0)));
}

ClientOptions take_generic_options(Arguments& arguments) {
  ClientOptions options;
  while (const auto option = take_generic(arguments)) {
    const auto& [name, value] = *option;
    // The first -fs counts, and -D wins over it.
    if (name == "fs") options.settings.insert(options.settings.begin(), "fs.defaultFS=" + value);
    if (name == "D" && value.contains('=')) options.settings.push_back(value);
    if (name == "conf") {
      options.conf = (options.conf.empty() ? ambient_conf_directory() : options.conf) + "," + value;
    }
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment yet.
    if (name == "tokenCacheFile") ::setenv("HADOOP_TOKEN_FILE_LOCATION", value.c_str(), 1);
  }
  return options;
}

/// What Java prints when a run ends early.
std::string last_words(const std::string& word, const Verb* verb, const Error& error) {
  if (error.remote_type() == lacking_type) {
    return fmt::format("{}: Fatal internal error\n{}: {}\n", word, lacking_type, error.message());
  }
  std::string text = fmt::format("{}: {}\n", word, error.message());
  if (verb == nullptr && find_verb(word) != nullptr) {
    text += fmt::format("Did you mean -{}?  This command begins with a dash.\n", word);
  }
  return text + overview(false) + (verb != nullptr ? usage_of(*verb) : "");
}

}  // namespace

int run_shell(std::span<const std::string> words) {
  const Secrets secrets(words);
  Arguments arguments{.words = {words.begin(), words.end()}};
  Result<ClientOptions> options = attempt([&] { return take_generic_options(arguments); });
  const std::string word = arguments.words.empty() ? "" : arguments.take_first();
  const Verb* const verb = word.starts_with('-') ? find_verb(word.substr(1)) : nullptr;
  Shell shell(verb != nullptr ? verb->name : "dfs", std::move(arguments),
              options.value_or(ClientOptions()), secrets, verb != nullptr && verb->changes);
  if (word.empty()) {
    shell.note(overview(false));
    return exit_misuse;
  }
  const Result<bool> ran = attempt([&] {
    return shell.guard([&] {
      unwrap(std::move(options));
      if (verb == nullptr) misuse("Unknown command");
      if (!verb->replacement.empty()) {
        shell.warn(fmt::format("DEPRECATED: Please use '{}' instead.", verb->replacement));
      }
      verb->run(shell);
    });
  });
  std::ignore = attempt([&] { shell.guard([&] { shell.flush(); }); });
  if (SignalScope::received() != 0) return exit_signal + SignalScope::received();
  if (ran || failed_with(ran, ErrorCode::cancelled)) return shell.failures() > 0 ? 1 : 0;
  shell.note(last_words(word, verb, ran.error()));
  return exit_misuse;
}

}  // namespace howdah::cli::dfs
