#include "backends/cpu/driver.hpp"

#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "kiln/error.hpp"
#include "support/scoped_variable.hpp"
#include "targets/cpu/pipeline.hpp"

namespace kiln::cpu {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(CpuDriver, SaysWhyEachPathWasNoGood) {
  std::string notes;
  const auto driver = make_driver({"/absent/libkiln_cpu.so", "libm.so.6", MISMATCHED_CPU_MODULE},
                                  [&](const std::string& note) { notes += note; });
  EXPECT_THAT(notes, AllOf(HasSubstr("'/absent/libkiln_cpu.so' could not be loaded"),
                           HasSubstr("'libm.so.6' has no kiln_cpu_module"),
                           HasSubstr("another version of kiln")));
  EXPECT_THAT(driver->devices()[0].properties().driver, HasSubstr("kiln"));
}

TEST(CpuDriver, TakesTheFirstModuleThatWorks) {
  const std::vector<Device> devices = make_driver({MISMATCHED_CPU_MODULE, CPU_MODULE})->devices();
  ASSERT_EQ(devices.size(), 1U);
  EXPECT_THAT(devices[0].properties().driver, HasSubstr("LLVM"));
}

TEST(CpuDriver, HasWarpsOf32WhateverItsVectors) {
  const testing::ScopedVariable width("KILN_CPU_LANES", "4");
  const auto driver = make_driver({CPU_MODULE});
  EXPECT_EQ(driver->devices()[0].properties().warp_size, 32);
  const testing::TestKernel code(testing::kernel_module(R"(
      %i: i64 = launch_index x
      %bytes: i64 = shl %i, i32 2
      %item: ptr = offset %data, %bytes
      store %item, f32 1 [align 4]
      ret)"));
  EXPECT_THAT(code.generated_by(*driver->open(0))->source, HasSubstr("<4 x float>"));
}

TEST(CpuDriver, ClaimsForAVectorNoAlignmentThatOnlyItsActiveLanesHave) {
  const testing::ScopedVariable width("KILN_CPU_LANES", "16");
  const testing::TestKernel code(testing::kernel_module(R"(
      %i: i64 = launch_index x
      %bytes: i64 = shl %i, i32 2
      %item: ptr = offset %data, %bytes
      %place: i64 = bit_and %i, i64 15
      %starts_line: bool = eq %place, i64 0
      if_else ^line %starts_line {
        store %item, f32 1 [align 64]
        exit ^line
      } { exit ^line }
      ret)"));
  const std::string source = code.generated_by(*make_driver({CPU_MODULE})->open(0))->source;
  EXPECT_THAT(source, AllOf(HasSubstr("ptr align 4 "), ::testing::Not(HasSubstr("align 64"))));
}

TEST(CpuDriver, RefusesAWidthThatItLacks) {
  const testing::ScopedVariable width("KILN_CPU_LANES", "5");
  EXPECT_THAT([] { make_driver({CPU_MODULE}); }, ThrowsMessage<InvalidArgument>(HasSubstr("'5'")));
}

}  // namespace
}  // namespace kiln::cpu
