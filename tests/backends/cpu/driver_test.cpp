#include "backends/cpu/driver.hpp"

#include <gmock/gmock.h>

#include "backends/cpu/pipeline.hpp"
#include "backends/engine_test.hpp"
#include "kiln/error.hpp"

namespace kiln::cpu {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(CpuDriver, SaysWhyEachPathWasNoGood) {
  const auto driver = make_driver({"/absent/libkiln_cpu.so", "libm.so.6", MISMATCHED_CPU_MODULE});
  EXPECT_THAT(
      [&] { driver->devices(); },
      ThrowsMessage<BackendUnavailable>(AllOf(
          HasSubstr("'/absent/libkiln_cpu.so' could not be loaded"),
          HasSubstr("'libm.so.6' has no kiln_cpu_module"), HasSubstr("another version of kiln"))));
}

TEST(CpuDriver, TakesTheFirstModuleThatWorks) {
  const std::vector<Device> devices = make_driver({MISMATCHED_CPU_MODULE, CPU_MODULE})->devices();
  ASSERT_EQ(devices.size(), 1U);
  EXPECT_THAT(devices[0].properties().driver, HasSubstr("LLVM"));
}

TEST(CpuDriver, PassesOnWhatLlvmSaysAgainstAKernel) {
  const auto engine = make_driver({CPU_MODULE})->open(0);
  runtime::KernelCode code = testing::kernel_code(testing::kernel_module("ret"));
  const std::string source = engine->generate(code) + "nonsense";
  EXPECT_THAT([&] { engine->load(code, source); },
              ThrowsMessage<DeviceError>(HasSubstr("nonsense")));
}

}  // namespace
}  // namespace kiln::cpu
