// What kiln IR has no operation for becomes simpler operations, or a call to a builtin.
#include <gmock/gmock.h>

#include <bit>
#include <cstdint>
#include <limits>

#include "frontend/llvm_testing.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

TEST(ExpandIntrinsics, OverflowIsAComparison) {
  expect_translation(R"(
      define { i32, i1 } @f(i32 %a, i32 %b) {
        %r = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
        ret { i32, i1 } %r
      })",
                     R"(
      function @f(%a: i32, %b: i32) -> (i32, bool) {
        %sum: i32 = add %a, %b
        %wrapped: bool = ult %sum, %b
        ret %sum, %wrapped
      })");
}

TEST(ExpandIntrinsics, SaturationStopsAtBothEnds) {
  const ir::Module module = translated(R"(
      define i8 @f(i8 %a, i8 %b) {
        %r = call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)
        ret i8 %r
      })");
  EXPECT_THAT(results_of(module, {100, 27}), ElementsAre(127));
  EXPECT_THAT(results_of(module, {100, 100}), ElementsAre(127));
  EXPECT_THAT(results_of(module, {0x80, 0xFF}), ElementsAre(0x80));
  EXPECT_THAT(results_of(module, {5, 0xFF}), ElementsAre(4));
}

TEST(ExpandIntrinsics, BytesAreSwappedAtAWidthThatIsNoPowerOfTwo) {
  const ir::Module module = translated(R"(
      define i48 @f(i48 %x) {
        %r = call i48 @llvm.bswap.i48(i48 %x)
        ret i48 %r
      })");
  EXPECT_THAT(results_of(module, {0x0102'0304'0586}), ElementsAre(0x8605'0403'0201));
}

TEST(ExpandIntrinsics, AFunnelShiftTakesItsCountModuloTheWidth) {
  const ir::Module module = translated(R"(
      define i16 @f(i16 %high, i16 %low, i16 %count) {
        %r = call i16 @llvm.fshr.i16(i16 %high, i16 %low, i16 %count)
        ret i16 %r
      })");
  EXPECT_THAT(results_of(module, {0x1234, 0xABCD, 0}), ElementsAre(0xABCD));
  EXPECT_THAT(results_of(module, {0x1234, 0xABCD, 4}), ElementsAre(0x4ABC));
  EXPECT_THAT(results_of(module, {0x1234, 0xABCD, 28}), ElementsAre(0x234A));
}

TEST(ExpandIntrinsics, MinimumPrefersNanAndNegativeZero) {
  const ir::Module module = translated(R"(
      define float @f(float %a, float %b) {
        %r = call float @llvm.minimum.f32(float %a, float %b)
        ret float %r
      })");
  const auto bits = [](float x) { return std::bit_cast<std::uint32_t>(x); };
  const auto expect_smaller = [&](float smaller, float other) {
    EXPECT_THAT(results_of(module, {bits(smaller), bits(other)}), ElementsAre(bits(smaller)));
    EXPECT_THAT(results_of(module, {bits(other), bits(smaller)}), ElementsAre(bits(smaller)));
  };
  expect_smaller(1, 2);
  expect_smaller(-0.0F, 0.0F);
  expect_smaller(std::numeric_limits<float>::quiet_NaN(), -1);
}

TEST(ExpandIntrinsics, MathsIsAnOperationOrADeclaredBuiltin) {
  expect_translation(R"(
      define float @f(float %x, float %y) {
        %sine = call float @llvm.sin.f32(float %x)
        %rest = frem float %sine, %y
        %r = call float @llvm.fmuladd.f32(float %rest, float %x, float %y)
        ret float %r
      })",
                     R"(
      function @f(%x: f32, %y: f32) -> (f32) {
        %sine: f32 = call @sinf %x
        %rest: f32 = call @fmodf %sine, %y
        %r: f32 = mad %rest, %x, %y
        ret %r
      }
      function @sinf(%x: f32) -> (f32)
      function @fmodf(%x: f32, %y: f32) -> (f32))");
}

TEST(ExpandIntrinsics, AShortMoveLoadsEverythingBeforeItStores) {
  expect_translation(R"(
      define void @f(ptr %to, ptr %from) {
        call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 6, i1 false)
        ret void
      })",
                     R"(
      function @f(%to: ptr, %from: ptr) {
        %word: i32 = load %from [align 4]
        %from_4: ptr = offset %from, i64 4
        %rest: i32 = load %from_4 [align 4, width 2]
        store %to, %word [align 4]
        %to_4: ptr = offset %to, i64 4
        store %to_4, %rest [align 4, width 2]
        ret
      })");
}

TEST(ExpandIntrinsics, AFillOfUnknownLengthCallsTheBuiltin) {
  expect_translation(R"(
      define void @f(ptr %to, i64 %n) {
        call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %n, i1 false)
        ret void
      })",
                     R"(
      function @f(%to: ptr, %n: i64) {
        %unused: ptr = call @memset %to, i32 0, %n
        ret
      }
      function @memset(%to: ptr, %byte: i32, %n: i64) -> (ptr))");
}

TEST(TranslateCalls, KilnsIntrinsicsAreOperations) {
  expect_translation(R"(
      declare i32 @kiln_thread_index(i32)
      declare void @kiln_barrier()
      define i32 @f() {
        %y = call i32 @kiln_thread_index(i32 1)
        call void @kiln_barrier()
        ret i32 %y
      })",
                     R"(
      function @f() -> (i32) {
        %y: i32 = thread_index y
        barrier
        ret %y
      })");
}

TEST(TranslateCalls, PrintfKeepsItsStringsOnTheHost) {
  expect_translation(R"(
      @format = constant [8 x i8] c"%s: %d\0A\00"
      @name = constant [4 x i8] c"sum\00"
      declare i32 @printf(ptr, ...)
      define void @f(i32 %x) {
        call i32 (ptr, ...) @printf(ptr @format, ptr @name, i32 %x)
        ret void
      })",
                     R"(
      site #0 "sum: %d\0a" "" 0
      function @f(%x: i32) {
        %wide: i64 = sext %x
        print #0 %wide
        ret
      })");
}

}  // namespace
}  // namespace kiln::testing
