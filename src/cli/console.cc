#include "cli/console.h"

#include <poll.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace howdah::cli {

Console::Console(std::span<const std::string> arguments, const Report& report)
    : secrets_(arguments),
      progress_(report),
      out_is_terminal_(::isatty(STDOUT_FILENO) == 1),
      out_may_show_(out_is_terminal_ || is_pipe(STDOUT_FILENO)),
      out_([this](std::string_view text) { print(text); }) {}

void Console::note(std::string_view text) {
  tell(fmt::format("howdah: {}\n", terminal_safe(secrets_.hide(text))));
}

void Console::tell(std::string_view lines) {
  const auto hidden = progress_.hide();
  const CleanupScope cleanup;
  // There is nowhere left to say that standard error cannot be written.
  std::ignore = attempt([&] { write_all(STDERR_FILENO, lines, "standard error"); });
}

void Console::print(std::string_view text) {
  const auto hidden = out_may_show_ ? progress_.hide() : std::unique_lock<std::mutex>();
  // Drawing over an unfinished line would erase it.
  if (out_is_terminal_) progress_.stay_hidden(text.ends_with('\n') ? Deadline() : no_deadline);
  std::optional<CancelScope> without_grace;
  std::optional<CleanupScope> short_grace;
  if (drops_on_) {
    without_grace.emplace(*drops_on_);
    short_grace.emplace(Duration(300));
  }
  try {
    write_all(STDOUT_FILENO, text, "standard output");
    if (hidden && !out_is_terminal_) progress_.stay_hidden(Clock::now() + Progress::quiet_time);
  } catch (const Error&) {
    reader_has_gone_ = (wait_ready(STDOUT_FILENO, 0, Clock::now()) & (POLLERR | POLLHUP)) != 0;
    if (reader_has_gone_) throw_cancelled();
    throw;
  }
}

}  // namespace howdah::cli
