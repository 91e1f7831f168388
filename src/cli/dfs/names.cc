// The program under the names of Hadoop's launchers.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/descriptor.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/dfs/dfs.h"
#include "connection/cluster_settings.h"

namespace howdah::cli::dfs {
namespace {

namespace fs = std::filesystem;

constexpr int exit_cannot_run = 126;
constexpr int exit_no_program = 127;
/// Which call was handed to which program, in case that is a wrapper that leads back here.
constexpr const char* handed_on = "HOWDAH_HANDED_ON";

void set_variable(const char* name, const std::string& value) {
  ::setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
}

/// The first program called `name` on PATH after this one and after `tried`; empty if none is.
std::string real_program(std::string_view name, const std::string& tried = {}) {
  const std::string path = environment_variable("PATH").value_or("");
  std::vector<std::string> passed;
  std::string after;
  for (const std::string_view directory : split(path, ':')) {
    const std::string program = join_path(directory.empty() ? "." : directory, name);
    std::error_code ignored;
    if (!fs::is_regular_file(program, ignored) || ::access(program.c_str(), X_OK) != 0) continue;
    // PATH may name a directory twice.
    const auto is_same = [&](const std::string& other) {
      return fs::equivalent(program, other, ignored);
    };
    if (std::ranges::any_of(passed, is_same)) continue;
    passed.push_back(program);
    if (is_same("/proc/self/exe") || program == tried) {
      after.clear();
    } else if (after.empty()) {
      after = program;
    }
  }
  return after;
}

[[noreturn]] void give_up(int status, const std::string& message) {
  std::ignore = attempt([&] { write_all(STDERR_FILENO, message + "\n", "standard error"); });
  std::_Exit(status);
}

[[noreturn]] void hand_on(std::string_view name, std::span<char*> argv) {
  std::string call(name);
  for (const char* word : argv.subspan(1)) call.append(1, '\0').append(word);
  const std::string mark = fmt::format("{:x}:", std::hash<std::string>()(call));
  const std::string before = environment_variable(handed_on).value_or("");
  std::string program =
      real_program(name, before.starts_with(mark) ? before.substr(mark.size()) : "");
  if (program.empty()) {
    give_up(exit_no_program,
            fmt::format("{0}: howdah stands in for '{0} {1}' only, and no other {0} follows it on "
                        "PATH",
                        name, name == "hdfs" ? "dfs" : "fs"));
  }
  set_variable(handed_on, mark + program);
  argv.front() = program.data();
  ::execv(program.c_str(), argv.data());
  give_up(exit_cannot_run, system_error(errno, program).message());
}

/// Hadoop's launcher falls back on the configuration that is installed beside it.
void adopt_configuration(std::string_view name) {
  if (environment_variable("HADOOP_CONF_DIR") || environment_variable("HADOOP_HOME")) return;
  if (!ambient_conf_directory().empty()) return;
  std::error_code missing;
  const fs::path program = fs::canonical(real_program(name), missing);
  if (!missing) set_variable("HADOOP_HOME", program.parent_path().parent_path());
}

}  // namespace

std::vector<std::string> arguments_by_name(std::span<char*> argv) {
  if (argv.empty()) return {};
  std::vector<std::string> words(argv.begin() + 1, argv.end());
  const std::string name = fs::path(argv.front()).filename();
  if (name != "hdfs" && name != "hadoop") return words;

  auto word = words.begin();
  const auto has_option = [&] {
    return words.end() - word > 2 && (*word == "--config" || *word == "--loglevel");
  };
  while (has_option()) word += 2;
  const bool is_shell =
      word != words.end() && (*word == "dfs" || (name == "hadoop" && *word == "fs"));
  if (!is_shell) hand_on(name, argv);

  for (word = words.begin(); has_option(); word += 2) {
    set_variable(*word == "--config" ? "HADOOP_CONF_DIR" : "HADOOP_ROOT_LOGGER", word[1]);
  }
  adopt_configuration(name);
  *word = "dfs";
  words.erase(words.begin(), word);
  return words;
}

}  // namespace howdah::cli::dfs
