#include <fcntl.h>
#include <unistd.h>

#include <span>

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

}  // namespace

int main(int argc, char** argv) {
  make_room_for_descriptors();
  return howdah::cli::run_program(howdah::cli::dfs::arguments_by_name(std::span(argv, argc)));
}
