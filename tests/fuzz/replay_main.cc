// Runs every fuzzer on its seeds, whole and then cut short, with any compiler and no libFuzzer. It
// prints each one's name and its number of seeds.
#include "fuzz/fuzzer.h"

int main() {
  using namespace howdah::fuzz;
  constexpr std::size_t cuts = 16;
  for (const Fuzzer& fuzzer : fuzzers()) {
    std::size_t number = 0;
    for (const std::string_view seed : fuzzer.seeds()) {
      require(fuzzer.check(Input(seed)),
              fmt::format("seed {} of {} is accepted", ++number, fuzzer.name));
      for (std::size_t cut = 0; cut < cuts; ++cut) {
        fuzzer.check(Input(seed.substr(0, seed.size() * cut / cuts)));
      }
    }
    fmt::print("{} {}\n", fuzzer.name, number);
  }
}
