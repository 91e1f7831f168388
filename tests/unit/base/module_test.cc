#include "base/module.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/cancel.h"
#include "sample_module/sample.h"
#include "support/scoped_variable.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Modules : public ::testing::Test {
  ScopedVariable path_{
      "HOWDAH_MODULE_PATH",
      "/no/such::" +
          (std::filesystem::canonical("/proc/self/exe").parent_path() / "test_modules").string()};
};

std::string refusal(const ModuleName& module) {
  const auto started = attempt([&] { return start_module(module); });
  return failed_with(started, ErrorCode::unsupported) ? started.error().message() : "";
}

TEST_F(Modules, SeeTheCancellationOfTheirHost) {
  auto& sample = load_module<Sample>();
  EXPECT_TRUE(sample.sleep(1ms));
  std::stop_source source;
  const CancelScope scope(source.get_token());
  source.request_stop();
  EXPECT_TRUE(failed_with(sample.sleep(1h), ErrorCode::cancelled));
}

TEST_F(Modules, AMissingOneIsNamedWithWhereItWasSought) {
  EXPECT_THAT(refusal({.name = "absent", .purpose = "nothing"}),
              AllOf(HasSubstr("howdah-absent.so in /no/such or "), HasSubstr("/lib/howdah;")));
}

TEST_F(Modules, OneWithAnotherInterfaceIsRefused) {
  EXPECT_THAT(refusal({.name = "sample", .revision = 2}),
              AllOf(HasSubstr("(interface 1)"), HasSubstr("(interface 2)")));
}

}  // namespace
}  // namespace howdah
