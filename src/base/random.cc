#include "base/random.h"

#include <sys/random.h>

#include <cerrno>
#include <cstdint>

#include "base/error.h"

namespace howdah {
namespace {

void fill(void* buffer, std::size_t count) {
  if (::getentropy(buffer, count) != 0) throw system_error(errno, "getentropy");
}

std::uint64_t random_number() {
  std::uint64_t number = 0;
  fill(&number, sizeof number);
  return number;
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  fill(bytes.data(), count);
  return bytes;
}

std::string random_name() { return fmt::format("{:016x}", random_number()); }

double random_fraction() { return static_cast<double>(random_number() >> 11U) * 0x1p-53; }

}  // namespace howdah
