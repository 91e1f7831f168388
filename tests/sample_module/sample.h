#pragma once

#include <chrono>

#include "base/error.h"
#include "base/module.h"

namespace howdah {

struct Sample {
  static constexpr ModuleName module{.name = "sample", .revision = 1, .purpose = "tests"};

  virtual ~Sample() = default;
  virtual Result<void> sleep(std::chrono::milliseconds duration) = 0;
};

}  // namespace howdah
