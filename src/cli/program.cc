#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/log.h"
#include "base/side_file.h"
#include "base/workload.h"
#include "cli/about.h"
#include "cli/dfs/dfs.h"
#include "cli/help.h"
#include "cli/invocation.h"
#include "cli/parse.h"
#include "cli/signals.h"
#include "cli/terminal.h"

namespace howdah::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;
constexpr int exit_not_found = 3;
constexpr int exit_signal = 128;

int exit_status(const Error& error) {
  if (error.code() == ErrorCode::not_found) return exit_not_found;
  return category_name(error.code()) == "usage" ? exit_usage : exit_failed;
}

/// A standard descriptor that is closed would go to the first file we open, and results would be
/// printed into it. This gives each one on which every use fails.
void occupy_closed_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// One run of the program, from its arguments to its exit status.
class Program {
 public:
  explicit Program(std::span<const std::string> arguments)
      : arguments_(arguments), console_(arguments, report_) {}

  int run() {
    int status = 0;
    if (const Result<void> ran = attempt([this] { dispatch(); }); !ran) {
      status = stop_with(with_hint(ran.error()));
    } else if (report_.error) {
      status = category_name(report_.error->code()) == "usage" ? exit_usage : exit_failed;
    }
    if (const Result<void> written = attempt([this] { write_report(); }); !written) {
      status = std::max(status, stop_with(written.error()));
    }
    if (SignalScope::received() != 0) return exit_signal + SignalScope::received();
    return console_.reader_has_gone() ? exit_signal + SIGPIPE : status;
  }

 private:
  void dispatch() {
    if (arguments_.empty()) {
      write_all(STDERR_FILENO, program_help(), "standard error");
      fail(ErrorCode::usage, "name a command");
    }
    if (!answer_about_program(arguments_, console_.out())) {
      execute(find_command(arguments_.front()));
    }
    console_.out().flush();
  }

  void execute(const RegisteredCommand& registered) {
    const Command command = registered.make();
    const std::vector<FlagGroup> groups = flag_groups(command);
    Result<OptionValues> values =
        attempt([&] { return parse_arguments(groups, arguments_.subspan(1)); });
    if (!values) {
      fail(ErrorCode::usage, "{}; see 'howdah {} --help'", values.error().message(),
           registered.name);
    }
    if (values->contains("help")) {
      console_.out().write(command_help(registered.name, command, shows_color(STDOUT_FILENO)));
      return;
    }
    prepare_report(groups.front().specs, *values);

    if (registered.only_reads) console_.drop_output_on_cancel();
    std::optional<LogScope> log;
    if (parse_flag(last_value(*values, "verbose").value_or("false"))) {
      log.emplace([this](std::string_view line) { note_with_time(line); });
    }
    Invocation call(command, *std::move(values), console_, report_);
    std::optional<SearchForWork> more_may_come;
    if (call.reads_messages() && !call.values().contains("max-files")) more_may_come.emplace();
    const Result<void> ran = attempt([&] { command.run(call); });
    const Result<void> finished = attempt([&] { call.finish(); });
    unwrap(ran);
    unwrap(finished);
  }

  void note_with_time(std::string_view line) {
    const std::chrono::duration<double> elapsed = Clock::now() - report_.started;
    console_.note(fmt::format("[{:.3f}] {}", elapsed.count(), line));
  }

  void prepare_report(const std::vector<OptionSpec>& specs, const OptionValues& values) {
    const auto operand = std::ranges::find_if(specs, &OptionSpec::positional);
    if (operand != specs.end() && values.contains(operand->name)) {
      paths_ = values.find(operand->name)->second;
      report_.path = paths_.front();
    }
    takes_glob_ = std::ranges::contains(specs, "glob", &OptionSpec::name);
    if (const std::optional<std::string> path = last_value(values, "report")) {
      report_file_.emplace(*path, SideFile::Access::by_umask, STDIN_FILENO);
    }
  }

  [[nodiscard]] Error with_hint(const Error& error) const {
    const auto is_starred = [](const std::string& path) { return path.contains('*'); };
    if (error.code() != ErrorCode::not_found || std::ranges::none_of(paths_, is_starred) ||
        !error.message().contains('*') || error.message().contains("--glob")) {
      return error;
    }
    return {error.code(),
            fmt::format("{}; a path is never a pattern, so give the directory and use {}--glob",
                        error.message(), takes_glob_ ? "" : "'howdah list' with "),
            error.remote_type(), error.trace()};
  }

  int stop_with(const Error& error) {
    // Cancellation goes without saying, unless the error adds what it left behind.
    if (error.message() != "cancelled") console_.note(error.message());
    const bool failed_before = report_.error.has_value();
    if (!failed_before) report_.error = error;
    return failed_before && exit_status(error) == exit_not_found ? exit_failed : exit_status(error);
  }

  void write_report() {
    if (!report_file_) return;
    const Secrets& secrets = console_.secrets();
    const auto elapsed = std::chrono::floor<Duration>(Clock::now() - report_.started);
    std::string text;
    JsonWriter(text)
        .begin_object()
        .field_or_null("path", secrets.hide(report_.path))
        .field("count", report_.count.load())
        .field("bytes", report_.bytes.load())
        .field("seconds", std::chrono::duration<double>(elapsed).count())
        .field("error",
               report_.error.transform([&](const Error& error) { return secrets.hide(error); }))
        .end_object()
        .end_line();
    const CleanupScope cleanup;
    report_file_->write(text);
  }

  std::span<const std::string> arguments_;
  Report report_;
  Console console_;
  std::vector<std::string> paths_;
  bool takes_glob_ = false;
  std::optional<SideFile> report_file_;
};

}  // namespace

int run_program(std::span<const std::string> arguments) {
  occupy_closed_descriptors();
  const SignalScope signals;
  if (dfs::is_for_shell(arguments)) return dfs::run_shell(arguments.subspan(1));
  return Program(arguments).run();
}

}  // namespace howdah::cli
