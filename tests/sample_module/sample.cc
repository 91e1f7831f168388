#include "sample.h"

#include "base/cancel.h"

namespace {

class Sleeper final : public howdah::Sample {
 public:
  howdah::Result<void> sleep(std::chrono::milliseconds duration) override {
    return howdah::attempt([&] { howdah::sleep_for(duration); });
  }
};

}  // namespace

HOWDAH_MODULE(howdah::Sample, Sleeper)
