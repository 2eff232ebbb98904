#include "targets/webgpu/pipeline.hpp"

#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "backends/webgpu/engine.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string source_of(std::string_view body, std::string_view declarations = "") {
  const testing::TestKernel code(testing::kernel_module(body, declarations));
  return code.compiled_for(Target{}).source;
}

TEST(Wgsl, AKernelOfNarrowTypesHasNoWideArithmetic) {
  const std::string source = source_of(R"(
    %i: i32 = launch_index x
    %wide: i64 = sext %i
    %bytes: i64 = mul %wide, i64 12
    %element: ptr = offset %data, %bytes
    %x: f32 = load %element [align 4]
    %y: f32 = mad %x, %x, f32 1
    store %element, %y [align 4]
    ret)");
  EXPECT_THAT(source, AllOf(HasSubstr(" * 3u;"), Not(HasSubstr("select(")), Not(HasSubstr("31u")),
                            Not(HasSubstr("fn f")), Not(HasSubstr("atomic"))));
}

TEST(Wgsl, ACountedLoopIsAFor) {
  EXPECT_THAT(source_of(R"(
    %count: i32 = load %data [align 4]
    loop ^round i32 0 (%i: i32) {
      store %data, %i [align 4]
      %next: i32 = add %i, i32 1
      %more: bool = slt %next, %count
      if_else ^test %more { repeat ^round %next } { exit ^round }
      unreachable
    }
    ret)"),
              ContainsRegex(R"(for \(var v[0-9]+ = 0u; .*\+\+\))"));
}

TEST(Wgsl, AWarpIs32ThreadsWhateverTheSubgroup) {
  for (const std::uint32_t size : {0, 4, 64, 128}) {
    AdapterInfo adapter;
    adapter.limits.subgroup_size = size;
    EXPECT_EQ(properties_of(adapter).warp_size, 32) << size;
  }
}

TEST(Wgsl, AShuffleUsesASubgroupThatHoldsItsWidth) {
  const auto source_with = [](std::uint32_t subgroup_size, int width) {
    constexpr std::array<std::uint32_t, 3> group{64, 1, 1};
    testing::TestKernel code(testing::kernel_module(format(R"(
      %x: i32 = thread_index x
      %got: i32 = shuffle_down %x, i32 1, i32 {}
      store %data, %got [align 4]
      ret)",
                                                           width)),
                             group);
    code.over_groups = true;
    code.module.group_size = group;
    return code.compiled_for(Target{.subgroup_size = subgroup_size}).source;
  };
  const auto is_native = AllOf(HasSubstr("subgroupShuffle"), Not(HasSubstr("Barrier")));
  EXPECT_THAT(source_with(64, 32), is_native);
  EXPECT_THAT(source_with(8, 8), is_native);
  EXPECT_THAT(source_with(8, 16), AllOf(Not(HasSubstr("subgroupShuffle")), HasSubstr("Barrier")));
}

TEST(Wgsl, AHugeLocalArrayIsRefused) {
  const auto compile = [] {
    source_of(R"(
      %at: i64 = load %data [align 8]
      %array: ptr = address @array
      %p: ptr = offset %array, %at
      store %p, i32 1 [align 4, volatile]
      ret)",
              "variable @array local size 100000000 align 4");
  };
  EXPECT_THAT(compile, ::testing::ThrowsMessage<UnsupportedFeature>(HasSubstr("100000000 bytes")));
}

}  // namespace
}  // namespace kiln::webgpu
