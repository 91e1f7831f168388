#include "fuzz/fuzzer.h"

#include <cstdio>
#include <cstdlib>

namespace howdah::fuzz {

void require(bool holds, std::string_view property, std::source_location where) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: it is not true that {}\n", where.file_name(), where.line(), property);
  std::abort();
}

}  // namespace howdah::fuzz
