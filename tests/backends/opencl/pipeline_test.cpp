#include "targets/opencl/pipeline.hpp"

#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "ir/text.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::opencl {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::kernel_module;
using ::testing::Not;
using ::testing::ThrowsMessage;

std::string source_of(ir::Module module, const Target& target = {}, std::uint32_t words = 4) {
  const testing::TestKernel code(std::move(module), {256, 1, 1}, words);
  return code.compiled_for(target).source;
}

/// Stores to each of `count` buffers.
ir::Module with_buffers(int count) {
  std::string declarations;
  std::string body;
  for (int index = 0; index < count; ++index) {
    declarations += format("variable @b{} buffer size 0 align 4\n", index);
    body += format(R"(%at{0}: ptr = offset %arguments, i64 {1}
                      %view{0}: ptr = load %at{0} [align 8]
                      %b{0}: ptr = within @b{0} %view{0} [align 4]
                      store %b{0}, i32 1 [align 4]
                      )",
                   index, 8 * (index + 1));
  }
  return kernel_module(body + "ret", declarations);
}

ir::Module with_local_array(std::uint64_t size) {
  return kernel_module(R"(
    %at: i64 = load %data [align 8]
    %array: ptr = address @array
    %p: ptr = offset %array, %at
    store %p, i32 1 [align 4, volatile]
    ret)",
                       format("variable @array local size {} align 4", size));
}

TEST(OpenClPipeline, RestrictsAWrittenBufferOnlyIfThreadsNeverSynchronize) {
  EXPECT_THAT(source_of(kernel_module("store %data, i32 1 [align 4]\n ret")),
              AllOf(HasSubstr("kernel void"), HasSubstr("FP_CONTRACT OFF"),
                    HasSubstr("global uchar* restrict"), Not(HasSubstr("cl_khr_fp64"))));
  EXPECT_THAT(source_of(kernel_module("store %data, i32 1 [align 4]\n fence [sequential]\n ret"),
                        {.has_device_fences = true}),
              Not(HasSubstr("restrict")));
}

TEST(OpenClPipeline, AddsFloatsAtomicallyByPtxWhereItCan) {
  const auto module = kernel_module(
      "%old: f32 = atomic fadd %data, f32 1.5 [align 4]\n store %data, %old [align 4]\n ret");
  EXPECT_THAT(source_of(module, {.has_float_atomics = true}),
              AllOf(HasSubstr("atom.global.add.f32"), Not(HasSubstr("cmpxchg"))));
  EXPECT_THAT(source_of(module), AllOf(HasSubstr("cmpxchg"), Not(HasSubstr("asm"))));
}

TEST(OpenClPipeline, ApproximatesByPtxOnNvidia) {
  const auto module = kernel_module(R"(%x: f32 = load %data [align 4]
                                       %y: f32 = exp2_approx %x
                                       store %data, %y [align 4]
                                       ret)");
  EXPECT_THAT(source_of(module, {.is_nvidia = true}),
              AllOf(HasSubstr("ex2.approx.ftz.f32"), Not(HasSubstr("lg2"))));
  EXPECT_THAT(source_of(module), Not(HasSubstr("asm")));
}

TEST(OpenClPipeline, DividesReproduciblyOnADeviceThatRoundsLoosely) {
  const auto source_for = [](const Target& target) {
    testing::TestKernel code(kernel_module(R"(
      %x: f32 = load %data [align 4]
      %root: f32 = sqrt %x
      store %data, %root [align 4]
      ret)"));
    code.reproducible_math = true;
    return code.compiled_for(target).source;
  };
  EXPECT_THAT(source_for({.rounds_quotients = true}), HasSubstr(" sqrt("));
  EXPECT_THAT(source_for({}), AllOf(Not(HasSubstr(" sqrt(")), HasSubstr(" rsqrt(")));
}

TEST(OpenClPipeline, TakesAsManyBuffersAsTheParametersHold) {
  EXPECT_THAT(source_of(with_buffers(2)), HasSubstr("Arguments arguments"));
  EXPECT_THAT(source_of(with_buffers(126), {}, 200), HasSubstr("restrict arguments"));
  EXPECT_THAT([] { source_of(with_buffers(127), {}, 200); },
              ThrowsMessage<UnsupportedFeature>(
                  AllOf(HasSubstr("127 different buffers"), HasSubstr("at most 126"))));
}

TEST(OpenClPipeline, FitsAGroupsLocalsOnACpusStack) {
  const testing::TestKernel code(with_local_array(100'000));
  EXPECT_THAT(code.compiled_for(Target{.is_cpu = true}).tiling.group, ElementsAre(8, 1, 1));
  EXPECT_THAT([] { source_of(with_local_array(5'000'000), {.is_cpu = true}); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("5000000 bytes of local variables")));
}

TEST(OpenClPipeline, RefusesMoreLocalsThanAGpuGivesAThread) {
  EXPECT_NO_THROW(source_of(with_local_array(512 << 10)));
  EXPECT_THAT([] { source_of(with_local_array(513 << 10)); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("525312 bytes of local variables")));
}

TEST(OpenClPipeline, KeepsALoadBeforeItsBarrierWhereTheCompilerWouldNot) {
  const auto source = [](std::string_view between, const Target& target) {
    return source_of(kernel_module(format(R"(
      %old: i32 = load %data [align 4]
      {}
      %new: i32 = add %old, i32 1
      store %data, %new [align 4]
      ret)",
                                          between)),
                     target);
  };
  EXPECT_THAT(source("barrier", {.repeats_loads = true}), HasSubstr("= *(volatile global"));
  EXPECT_THAT(source("barrier", {}), Not(HasSubstr("volatile")));
  EXPECT_THAT(source("", {.repeats_loads = true}), Not(HasSubstr("volatile")));
}

TEST(OpenClFences, AreTheStandardOnesOrElseRefused) {
  const auto source_for = [](const Target& target) {
    const testing::TestKernel code(
        testing::kernel_module("store %data, i32 1 [align 4]\nfence [sequential]\nret"));
    return code.compiled_for(target).source;
  };
  EXPECT_THAT(source_for({.has_device_fences = true}), ::testing::HasSubstr("memory_scope_device"));
  EXPECT_THROW(source_for({}), UnsupportedFeature);
}

constexpr Target with_sub_groups{.sub_group_size = 32};

/// A launch of groups that runs `before`, and then shuffles and votes.
std::string source_with_warps(const Target& target, const runtime::GroupShape& group,
                              std::string_view before = "") {
  testing::TestKernel code(kernel_module(format(R"(
    %x: i32 = thread_index x
    %lane: i32 = lane
    %is_low: bool = ult %x, i32 5
    {}
    %next: i32 = shuffle_down %lane, i32 1, i32 32
    store %data, %next [align 4, volatile]
    %votes: i64 = ballot %is_low
    store %data, %votes [align 8, volatile]
    ret)",
                                                before)),
                           group);
  code.over_groups = true;
  code.module.group_size = group;
  return code.compiled_for(target).source;
}

auto is_native() {
  return AllOf(HasSubstr("intel_reqd_sub_group_size(32)"), HasSubstr("sub_group_shuffle("),
               HasSubstr("sub_group_ballot("), Not(HasSubstr("get_local_id")),
               Not(HasSubstr("shuffled")));
}

auto is_emulated() { return AllOf(HasSubstr("shuffled"), Not(HasSubstr("sub_group"))); }

TEST(OpenClPipeline, UsesSubGroupsOnlyIfTheDeviceHasThem) {
  EXPECT_THAT(source_with_warps(with_sub_groups, {32, 1, 1}),
              AllOf(is_native(), Not(HasSubstr("barrier"))));
  EXPECT_THAT(source_with_warps({}, {32, 1, 1}), is_emulated());
}

TEST(OpenClPipeline, UsesSubGroupsOnlyInGroupsThatFillThem) {
  EXPECT_THAT(source_with_warps(with_sub_groups, {6, 8, 2}), is_native());
  EXPECT_THAT(source_with_warps(with_sub_groups, {24, 1, 1}),
              AllOf(is_emulated(), HasSubstr("& 31U")));
}

TEST(OpenClPipeline, SplitsWideSubGroupsAndJoinsNarrowOnes) {
  EXPECT_THAT(source_with_warps({.sub_group_size = 64}, {64, 1, 1}),
              AllOf(HasSubstr("sub_group_size(64)"), HasSubstr("sub_group_shuffle("),
                    Not(HasSubstr("barrier"))));
  EXPECT_THAT(source_with_warps({.sub_group_size = 16}, {64, 1, 1}),
              AllOf(HasSubstr("sub_group_size(16)"), HasSubstr("sub_group_ballot("),
                    HasSubstr("shuffled"), Not(HasSubstr("sub_group_barrier"))));
}

TEST(OpenClPipeline, UsesSubGroupsOnlyIfAllThreadsReachEachMeeting) {
  for (const std::string_view some_do : {"ret", "barrier\n exit ^some"}) {
    const std::string before =
        format("if_else ^some %is_low {{\n {}\n }} {{\n exit ^some\n }}", some_do);
    EXPECT_THAT(source_with_warps(with_sub_groups, {32, 1, 1}, before), is_emulated());
  }
}

TEST(OpenClPipeline, CountsAGroupsVotesInSharedMemoryBesideSubGroups) {
  EXPECT_THAT(source_with_warps(with_sub_groups, {32, 1, 1}, "%count: i32 = barrier_count %is_low"),
              AllOf(is_native(), HasSubstr("vote_count")));
}

TEST(OpenClPipeline, SparesACpuSubGroupsInManyConstructs) {
  std::string before;
  for (int index = 0; index < 5; ++index) {
    before += format(R"(%group{0}: i32 = group_index x
                        %is{0}: bool = ult %group{0}, i32 {1}
                        store %data, i32 {0} [align 4, volatile]
                        if_else ^if{0} %is{0} {{
                          %got{0}: i32 = shuffle %x, i32 {0}, i32 32
                          exit ^if{0}
                        }} {{
                          exit ^if{0}
                        }}
                        )",
                     index, index + 2);
  }
  Target target = with_sub_groups;
  EXPECT_THAT(source_with_warps(target, {32, 1, 1}, before), is_native());
  target.is_cpu = true;
  EXPECT_THAT(source_with_warps(target, {32, 1, 1}, before), is_emulated());
}

TEST(OpenClLayout, ALocalThatOnlyACalleeTouchesStillLivesInItsCaller) {
  std::string filler;  // Too much to inline.
  for (int index = 0; index < 200; ++index) filler += "store %p, i32 1 [align 4, volatile]\n";
  const std::string source = source_of(
      kernel_module("%own: ptr = address @own\ncall @touch %own\ncall @touch %own\nret",
                    "variable @own local size 4 align 4\nnoinline function @touch(%p: ptr) {\n" +
                        filler + "ret\n}"));
  EXPECT_THAT(source.substr(source.find("kernel void")),
              HasSubstr("_own[4] __attribute__((aligned(16)))"));
}

}  // namespace
}  // namespace kiln::opencl
