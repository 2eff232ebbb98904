#include "targets/cuda/pipeline.hpp"

#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "kiln/error.hpp"
#include "support/ptxas.hpp"

namespace kiln::cuda {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

std::string ptx_of(std::string_view body, std::string_view declarations = "", int capability = 90) {
  const testing::TestKernel code(testing::kernel_module(body, declarations));
  return code.compiled_for(Target{capability}).source;
}

TEST(CudaPipeline, AsksForTheOldestPtxThatServesTheDevice) {
  EXPECT_THAT(ptx_of("ret", "", 70), StartsWith(".version 6.0\n.target sm_70\n"));
  EXPECT_THAT(ptx_of("ret", "", 87), StartsWith(".version 7.1\n.target sm_86\n"));
  EXPECT_THAT(ptx_of("ret", "", 990), StartsWith(".version 7.8\n.target sm_90\n"));
  EXPECT_THAT(ptx_of("store %data, %arguments [align 8]\nret", "", 70),
              StartsWith(".version 7.7\n.target sm_70\n"));
}

TEST(CudaPipeline, APlainKernelPaysForNothingElse) {
  const std::string ptx = ptx_of(R"(
    %i: i32 = launch_index x
    %wide: i64 = sext %i
    %bytes: i64 = mul %wide, i64 12
    %element: ptr = offset %data, %bytes
    store %element, %i [align 4]
    ret)");
  EXPECT_THAT(ptx, HasSubstr(".reqntid 256, 1, 1"));
  EXPECT_THAT(ptx, HasSubstr("mul.wide.s32"));
  EXPECT_THAT(ptx, HasSubstr("st.global.b32"));
  for (const char* waste : {"atom", "cvt.s64", "cvta.param", "%ctaid.y", ".local"}) {
    EXPECT_THAT(ptx, Not(HasSubstr(waste)));
  }
}

TEST(CudaPipeline, PrintsSharedMemoryAndThreadPositions) {
  const std::string ptx = ptx_of(R"(
    %thread: i32 = thread_index z
    %size: i32 = group_size y
    %count: i32 = group_count x
    %tile: ptr = address @tile
    %old: i32 = atomic add %tile, %thread [align 4, sequential, group]
    store %data, %old, %size, %count, %thread [align 16]
    ret)",
                                 "variable @tile shared size 4 align 4");
  for (const char* part : {"%tid.z", "%ntid.y", "%nctaid.x", "fence.sc.cta",
                           "atom.acq_rel.cta.shared.add.u32", "st.global.v4.b32"}) {
    EXPECT_THAT(ptx, HasSubstr(part));
  }
  if (!testing::find_ptxas()) GTEST_SKIP() << "ptxas is not installed";
  EXPECT_EQ(testing::ptxas_errors(ptx), "");
}

TEST(CudaPipeline, FastMathsApproximatesTheKernelButNotItsBuiltins) {
  const auto fast_ptx = [](const std::string& call) {
    testing::TestKernel code(testing::kernel_module(
        "%x: f32 = load %data [align 4]\n%y: f32 = " + call + "\nstore %data, %y [align 4]\nret",
        R"(
        function @sinf(%x: f32) -> (f32)
        function @coshf(%x: f32) -> (f32))"));
    code.fast_math = true;
    return code.compiled_for(Target{90}).source;
  };
  EXPECT_THAT(fast_ptx("call @sinf %x"), HasSubstr("sin.approx"));
  EXPECT_THAT(fast_ptx("fdiv f32 3, %x"), HasSubstr("rcp.approx"));
  EXPECT_THAT(fast_ptx("call @coshf %x"), Not(HasSubstr("approx")));
}

TEST(CudaPipeline, ConvertsNarrowFloatsWithTheInstructionsThatTheDeviceHas) {
  const auto ptx_for = [](int capability) {
    return ptx_of(R"(
      %bits: i32 = load %data [align 4]
      %x: f32 = call @kiln_half_to_float %bits
      %half: i32 = call @kiln_float_to_half %x
      %brain: i32 = call @kiln_float_to_bfloat16 %x
      store %data, %half, %brain [align 8]
      ret)",
                  R"(
      function @kiln_half_to_float(%bits: i32) -> (f32)
      function @kiln_float_to_half(%x: f32) -> (i32)
      function @kiln_float_to_bfloat16(%x: f32) -> (i32))",
                  capability);
  };
  EXPECT_THAT(ptx_for(75), HasSubstr("cvt.f32.f16"));
  EXPECT_THAT(ptx_for(75), HasSubstr("cvt.rn.f16.f32"));
  EXPECT_THAT(ptx_for(80), HasSubstr("cvt.rn.f16x2.f32"));
  EXPECT_THAT(ptx_for(75), Not(HasSubstr("cvt.rn.bf16x2.f32")));
  EXPECT_THAT(ptx_for(80), HasSubstr("cvt.rn.bf16x2.f32"));
  if (!testing::find_ptxas()) GTEST_SKIP() << "ptxas is not installed";
  EXPECT_EQ(testing::ptxas_errors(ptx_for(80)), "");
}

TEST(CudaPipeline, PrintsAnUnusedAtomicAsAReduction) {
  const std::string ptx = ptx_of(R"(
    %unused: i32 = atomic smax %data, i32 1 [align 4]
    %ordered: i32 = atomic add %data, i32 1 [align 4, acquire]
    ret)");
  EXPECT_THAT(ptx, HasSubstr("red.relaxed.gpu.global.max.s32"));
  EXPECT_THAT(ptx, HasSubstr("atom.acquire.gpu.global.add.u32"));
}

TEST(CudaPipeline, AlignsABarrierOnlyIfNoThreadCanHaveLeft) {
  const auto after_return_by = [](std::string_view position) {
    testing::TestKernel code(testing::kernel_module(format(R"(
      %place: i32 = {} x
      %leaves: bool = eq %place, i32 3
      if_else ^if %leaves {{ ret }} {{ exit ^if }}
      barrier
      ret)",
                                                           position)));
    code.over_groups = true;
    return code.compiled_for(Target{90}).source;
  };
  EXPECT_THAT(after_return_by("group_index"), HasSubstr("barrier.sync.aligned 0"));
  EXPECT_THAT(after_return_by("thread_index"), HasSubstr("barrier.sync 0"));
}

TEST(CudaPipeline, GivesAShufflesWidthToItsInstruction) {
  const std::string ptx = ptx_of(R"(
    %x: i32 = load %data [align 4]
    %a: i32 = shuffle_up %x, i32 1, i32 8
    %b: i32 = shuffle_xor %a, i32 2, i32 32
    %c: i32 = shuffle_down %b, i32 3, i32 4
    %d: i32 = shuffle %c, i32 0, %x
    store %data, %d [align 4]
    ret)");
  EXPECT_THAT(ptx, ContainsRegex("shfl.sync.up.b32 [^;]*, 1, 6144, "));
  EXPECT_THAT(ptx, ContainsRegex("shfl.sync.bfly.b32 [^;]*, 2, 31, "));
  EXPECT_THAT(ptx, ContainsRegex("shfl.sync.down.b32 [^;]*, 3, 7199, "));
  EXPECT_THAT(ptx, ContainsRegex("mad.lo.s32 [^;]*, -256, 8223;"));
}

TEST(CudaPipeline, MovesNoAccessAcrossCooperation) {
  for (const char* between :
       {"barrier", "%n: i32 = barrier_count true", "fence [sequential]",
        "%n: i32 = shuffle_xor i32 0, i32 1, i32 32", "%n: i64 = ballot true"}) {
    const std::string ptx = ptx_of(format(R"(
      %tile: ptr = address @tile
      %next: ptr = offset %tile, i64 4
      store %tile, i32 1 [align 4]
      {}
      store %next, i32 2 [align 4]
      %again: i32 = load %tile [align 4]
      store %data, %again [align 4]
      ret)",
                                          between),
                                   "variable @tile shared size 16 align 4");
    EXPECT_THAT(ptx, HasSubstr("ld.shared.b32")) << between;
    EXPECT_THAT(ptx, Not(HasSubstr(".v2"))) << between;
  }
}

TEST(CudaPipeline, LeavesMuchSharedMemoryToTheLaunch) {
  const std::string ptx =
      ptx_of(R"(
    %a: ptr = address @a
    %b: ptr = address @b
    store %a, i32 1 [align 4]
    store %b, i32 2 [align 4]
    ret)",
             "variable @a shared size 40001 align 16\nvariable @b shared size 40000 align 4");
  EXPECT_THAT(ptx, HasSubstr(".extern .shared .align 16"));
  EXPECT_THAT(ptx, HasSubstr("+40000]"));
  if (!testing::find_ptxas()) GTEST_SKIP() << "ptxas is not installed";
  EXPECT_EQ(testing::ptxas_errors(ptx), "");
}

TEST(CudaPipeline, RefusesMoreLocalMemoryThanAThreadHas) {
  const auto generate_it = [] {
    ptx_of("%a: ptr = address @a\nstore %data, %a [align 8, volatile]\ncall @inner %data\nret", R"(
      variable @a local size 300000 align 4
      variable @b local size 300000 align 4
      noinline function @inner(%out: ptr) {
        %b: ptr = address @b
        store %out, %b [align 8]
        ret
      })");
  };
  EXPECT_THAT(generate_it, ThrowsMessage<UnsupportedFeature>(HasSubstr("600000 bytes")));
}

}  // namespace
}  // namespace kiln::cuda
