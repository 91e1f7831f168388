#include <fcntl.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <cstdio>
#include <span>
#include <tuple>

#include "cli/dfs/dfs.h"
#include "cli/program.h"

namespace {

/// Once a process has threads, each doubling of its table of descriptors, from 64 on, stalls them
/// for some 20 ms. Before that it costs nothing.
void make_room_for_descriptors() {
  constexpr int highest = 511;
  const int spare = ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, highest);
  if (spare >= 0) ::close(spare);
}

/// Runs no exit handlers. They would tear down Kerberos, OpenSSL or a database's driver under a
/// thread that is still closing a connection, or was left waiting for a silent server.
[[noreturn]] void leave(int status) {
  std::ignore = std::fflush(nullptr);
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  ::_exit(status);
}

}  // namespace

int main(int argc, char** argv) {
  make_room_for_descriptors();
  leave(howdah::cli::run_program(howdah::cli::dfs::arguments_by_name(std::span(argv, argc))));
}
