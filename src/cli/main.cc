#include <span>

#include "cli/dfs/dfs.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  return howdah::cli::run_program(howdah::cli::dfs::arguments_by_name(std::span(argv, argc)));
}
