// Hands the one fuzzer that is linked in to libFuzzer, with two options more:
//
//   --seeds=FOLDER    first writes the seeds there
//   --cpu-seconds=N   ends after that much CPU time
//
// Time is CPU time throughout, so that a busy machine neither shortens a run nor fakes a hang.
#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <limits>
#include <span>

#include "fuzz/fuzzer.h"

namespace howdah::fuzz {
namespace {

constexpr std::time_t max_seconds_for_one = 20;
std::clock_t last_tick = std::numeric_limits<std::clock_t>::max();

void write_seeds(std::string_view folder) {
  std::size_t number = 0;
  for (const std::string& seed : fuzzers().front().seeds()) {
    std::ofstream file(fmt::format("{}/seed-{}", folder, ++number), std::ios::binary);
    require((file << seed).flush().good(), "the seeds can be written");
  }
}

void take_option(std::string_view option) {
  const std::string value(option.substr(option.find('=') + 1));
  if (option.starts_with("--seeds=")) write_seeds(value);
  if (option.starts_with("--cpu-seconds=")) last_tick = std::stol(value) * CLOCKS_PER_SEC;
}

void check_in_time(std::string_view bytes) {
  const itimerval limit{.it_value = {.tv_sec = max_seconds_for_one}};
  ::setitimer(ITIMER_PROF, &limit, nullptr);
  fuzzers().front().check(Input(bytes));
  // libFuzzer takes this as the wish to stop, and ends with status 0.
  if (std::clock() > last_tick) std::raise(SIGUSR1);
}

}  // namespace
}  // namespace howdah::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const char* option : std::span(*arguments, *count)) howdah::fuzz::take_option(option);
  // libFuzzer then prints where the time went, and keeps the input.
  std::signal(SIGPROF, [](int /*signal*/) { std::abort(); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  howdah::fuzz::check_in_time({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
