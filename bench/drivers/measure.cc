// bench_measure REPORT SECONDS COMMAND...
//
// Runs a command, and writes its wall seconds, CPU seconds and peak resident bytes to REPORT. The
// exit status is the command's, or 124 if it was killed for taking more than SECONDS.
//
// Python cannot do this itself: a child's peak memory starts at that of the process it came from.

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int timed_out_status = 124;
constexpr int own_failure_status = 125;

std::atomic<pid_t> child = 0;
std::atomic<bool> timed_out = false;

/// Ends the command's whole process group, so that no part of a pipeline lives on.
void stop_child(int signal) {
  timed_out = signal == SIGALRM;
  ::kill(-child, SIGKILL);
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::fputs("usage: bench_measure REPORT SECONDS COMMAND...\n", stderr);
    return own_failure_status;
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const auto start = std::chrono::steady_clock::now();
  pid_t pid = 0;
  if (const int error = ::posix_spawnp(&pid, argv[3], nullptr, &attributes, argv + 3, environ)) {
    std::fprintf(stderr, "cannot run %s: %s\n", argv[3], std::strerror(error));
    return own_failure_status;
  }
  child = pid;
  for (const int signal : {SIGALRM, SIGINT, SIGTERM}) {
    std::signal(signal, stop_child);
  }
  ::alarm(std::strtoul(argv[2], nullptr, 10));
  int status = 0;
  rusage usage{};
  ::wait4(pid, &status, 0, &usage);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  ::alarm(0);

  std::FILE* report = std::fopen(argv[1], "w");
  if (report == nullptr) {
    std::perror(argv[1]);
    return own_failure_status;
  }
  std::fprintf(report, "%.6f %.6f %ld\n", wall.count(),
               seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024);
  std::fclose(report);
  if (timed_out) {
    return timed_out_status;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
