#include "rows/bytes/filter_program.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "base/error.h"
#include "base/text.h"

namespace howdah::rows {
namespace {

constexpr auto patience = std::chrono::minutes(10);
constexpr std::string_view stalled = "did nothing for ten minutes";

/// Makes a pipe, keeps one end as `ours`, where it does not block, and returns the other.
Descriptor make_pipe(Descriptor& ours, bool we_write) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error(errno, "pipe");
  ours = Descriptor(ends[we_write ? 1 : 0]);
  ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return Descriptor(ends[we_write ? 0 : 1]);
}

/// Returns an error number. `standard` become its standard input, output and error.
int spawn(pid_t& pid, std::vector<std::string>& words, const std::array<int, 3>& standard) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) ::posix_spawn_file_actions_adddup2(&actions, standard[fd], fd);
  // The command ignores these two, which a program would inherit.
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGPIPE);
  ::sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const int error =
      ::posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

FilterProgram::FilterProgram(std::vector<std::string> words, std::string subject)
    : program_(words.front()),
      subject_(std::move(subject)),
      unread_(make_pipe(input_, true)),
      events_(::epoll_create1(EPOLL_CLOEXEC)) {
  const Descriptor their_output = make_pipe(output_, false);
  const Descriptor their_messages = make_pipe(messages_, false);
  watch(input_, EPOLLOUT);
  watch(output_, EPOLLIN);
  watch(messages_, EPOLLIN);
  if (const int error =
          spawn(pid_, words, {unread_.get(), their_output.get(), their_messages.get()})) {
    fail(ErrorCode::usage, "--codec-command: cannot run {}",
         system_error(error, program_).message());
  }
}

FilterProgram::~FilterProgram() {
  if (pid_ < 0) return;
  ::kill(pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void FilterProgram::watch(const Descriptor& pipe, unsigned events) const {
  epoll_event event{.events = events};
  if (::epoll_ctl(events_.get(), EPOLL_CTL_ADD, pipe.get(), &event) != 0) {
    throw system_error(errno, "epoll");
  }
}

std::size_t FilterProgram::exchange(std::string_view& input, std::span<char> output) {
  for (const Deadline deadline = Clock::now() + patience; Clock::now() < deadline;) {
    throw_if_cancelled();
    keep_messages();
    const ssize_t got = ::read(output_.get(), output.data(), output.size());
    if (got == 0) {
      check_end();
      return 0;
    }
    if (got < 0 && errno != EAGAIN) throw system_error(errno, program_);
    const ssize_t sent = input.empty() ? 0 : ::write(input_.get(), input.data(), input.size());
    if (sent < 0 && errno != EAGAIN) throw system_error(errno, program_);
    if (sent > 0) input.remove_prefix(sent);
    if (got > 0 || sent > 0) return std::max<ssize_t>(got, 0);
    wait_ready(events_.get(), POLLIN, deadline);
  }
  refuse(stalled);
}

void FilterProgram::keep_messages() {
  constexpr std::size_t kept = 500;
  if (!messages_.is_open()) return;
  std::array<char, 65536> buffer;
  const ssize_t got = ::read(messages_.get(), buffer.data(), buffer.size());
  if (got == 0) messages_ = {};
  if (got <= 0) return;
  last_messages_.append(buffer.data(), got);
  last_messages_.erase(0, last_messages_.size() - std::min(kept, last_messages_.size()));
}

int FilterProgram::await_exit() {
  const Deadline deadline = Clock::now() + patience;
  for (std::chrono::microseconds pause(50); Clock::now() < deadline;) {
    int status = 0;
    const pid_t ended = ::waitpid(pid_, &status, WNOHANG);
    const int error = errno;
    keep_messages();
    if (ended != 0) {
      pid_ = -1;
      if (ended < 0) throw system_error(error, program_);
      return status;
    }
    sleep_for(pause);
    pause = std::min(2 * pause, std::chrono::microseconds(20'000));
  }
  refuse(stalled);
}

void FilterProgram::check_end() {
  const bool had_more = input_.is_open();
  end_input();
  const int status = await_exit();
  // Ctrl-C reaches the program too.
  throw_if_cancelled();
  if (WIFSIGNALED(status)) {
    refuse(fmt::format("was killed by signal {}", WTERMSIG(status)));
  }
  if (WEXITSTATUS(status) != 0) {
    refuse(fmt::format("failed with status {}", WEXITSTATUS(status)));
  }
  if (int left = 0; had_more || ::ioctl(unread_.get(), FIONREAD, &left) != 0 || left > 0) {
    refuse("ended before it had read all of its input");
  }
  output_ = {};
}

void FilterProgram::refuse(std::string_view what) const {
  const std::string_view said = trim(last_messages_);
  fail(ErrorCode::io, "{}: {} {}{}{}", subject_, program_, what, said.empty() ? "" : ": ", said);
}

}  // namespace howdah::rows
