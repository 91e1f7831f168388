#include "cli/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace howdah::cli {
namespace {

// A handler may do almost nothing, so it posts to a thread that does the cancelling.
std::atomic<int> first_signal = 0;
sem_t signalled;

void on_signal(int number) {
  int none = 0;
  if (!first_signal.compare_exchange_strong(none, number)) ::_exit(128 + number);
  ::sem_post(&signalled);
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  // One that is ignored stays so: that is how nohup works.
  if (::sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

SignalScope::SignalScope() {
  ::sem_init(&signalled, 0, 0);
  for (const int number : {SIGPIPE, SIGXFSZ}) handle(number, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) handle(number, on_signal);
  watcher_ = std::jthread([this] {
    while (::sem_wait(&signalled) != 0) continue;
    if (first_signal != 0) stop_.request_stop();
  });
}

SignalScope::~SignalScope() { ::sem_post(&signalled); }

int SignalScope::received() { return first_signal; }

}  // namespace howdah::cli
