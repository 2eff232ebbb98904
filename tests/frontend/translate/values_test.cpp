// LLVM's many types become kiln IR's six.
#include <gmock/gmock.h>

#include <array>
#include <cstdint>
#include <string>

#include "frontend/llvm_testing.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

TEST(TranslateFloats, FuseAcrossStatementsOnlyWhereThatIsAllowed) {
  expect_translation(R"(
      define float @f(float %a, float %b) {
        %product = fmul contract float %a, %b
        %fused = fsub contract float %a, %product
        %apart = fadd float %product, %fused
        ret float %apart
      })",
                     R"(
      function @f(%a: f32, %b: f32) -> (f32) {
        %product: f32 = fmul %a, %b
        %negated: f32 = fneg %a
        %fused: f32 = mad %negated, %b, %a
        %apart: f32 = fadd %product, %fused
        ret %apart
      })");
}

TEST(TranslateAggregates, AreSplitIntoTheirScalars) {
  expect_translation(R"(
      define { float, [2 x i32] } @f({ float, [2 x i32] } %whole, i32 %x) {
        %old = extractvalue { float, [2 x i32] } %whole, 1, 0
        %sum = add i32 %old, %x
        %new = insertvalue { float, [2 x i32] } %whole, i32 %sum, 1, 1
        ret { float, [2 x i32] } %new
      })",
                     R"(
      function @f(%float: f32, %first: i32, %second: i32, %x: i32) -> (f32, i32, i32) {
        %sum: i32 = add %first, %x
        ret %float, %first, %sum
      })");
}

TEST(TranslateAggregates, AreCopiedMemberByMemberWithoutPadding) {
  expect_translation(R"(
      define void @f(ptr %to, ptr %from) {
        %whole = load { i8, double }, ptr %from, align 8
        store { i8, double } %whole, ptr %to, align 8
        ret void
      })",
                     R"(
      function @f(%to: ptr, %from: ptr) {
        %byte: i32 = load %from [align 8, width 1]
        %from_8: ptr = offset %from, i64 8
        %number: f64 = load %from_8 [align 8]
        store %to, %byte [align 8, width 1]
        %to_8: ptr = offset %to, i64 8
        store %to_8, %number [align 8]
        ret
      })");
}

TEST(TranslateAggregates, ArePassedAsSeveralArguments) {
  expect_translation(R"(
      define i32 @f(i32 %x) {
        %r = call i32 @helper({ i32, i32 } { i32 1, i32 2 })
        ret i32 %r
      }
      define internal i32 @helper({ i32, i32 } %pair) noinline {
        %r = extractvalue { i32, i32 } %pair, 1
        ret i32 %r
      }
      define internal void @never_called() {
        ret void
      })",
                     R"(
      function @f(%x: i32) -> (i32) {
        %r: i32 = call @helper i32 1, i32 2
        ret %r
      }
      noinline function @helper(%first: i32, %second: i32) -> (i32) {
        ret %second
      })");
}

TEST(TranslateVectors, AreComputedLaneByLane) {
  expect_translation(R"(
      define <2 x float> @f(<2 x float> %a, <2 x float> %b) {
        %swapped = shufflevector <2 x float> %b, <2 x float> poison, <2 x i32> <i32 1, i32 0>
        %sum = fadd <2 x float> %a, %swapped
        ret <2 x float> %sum
      })",
                     R"(
      function @f(%a0: f32, %a1: f32, %b0: f32, %b1: f32) -> (f32, f32) {
        %sum0: f32 = fadd %a0, %b1
        %sum1: f32 = fadd %a1, %b0
        ret %sum0, %sum1
      })");
}

TEST(TranslateVectors, SelectALaneThatIsChosenAtRunTime) {
  expect_translation(R"(
      define i32 @f(<2 x i32> %v, i32 %lane) {
        %x = extractelement <2 x i32> %v, i32 %lane
        ret i32 %x
      })",
                     R"(
      function @f(%v0: i32, %v1: i32, %lane: i32) -> (i32) {
        %is_0: bool = eq %lane, i32 0
        %so_far: i32 = select %is_0, %v0, i32 0
        %is_1: bool = eq %lane, i32 1
        %x: i32 = select %is_1, %v1, %so_far
        ret %x
      })");
}

TEST(TranslateVectors, BitcastWithTheFirstLaneLowest) {
  const ir::Module module = translated(R"(
      define i32 @f(<4 x i8> %bytes) {
        %word = bitcast <4 x i8> %bytes to i32
        ret i32 %word
      })");
  EXPECT_THAT(results_of(module, {0x11, 0x22, 0x33, 0x84}), ElementsAre(0x8433'2211));
}

TEST(TranslateNarrowIntegers, KeepZerosAboveTheirWidth) {
  expect_translation(R"(
      define i8 @f(i8 %a, i8 %b) {
        %sum = add i8 %a, %b
        ret i8 %sum
      })",
                     R"(
      function @f(%a: i32, %b: i32) -> (i32) {
        %wide: i32 = add %a, %b
        %sum: i32 = bit_and %wide, i32 255
        ret %sum
      })");
}

TEST(TranslateNarrowIntegers, AreSignExtendedWhereTheSignMatters) {
  expect_translation(R"(
      define i1 @f(i16 %a, i16 %b) {
        %less = icmp slt i16 %a, %b
        ret i1 %less
      })",
                     R"(
      function @f(%a: i32, %b: i32) -> (bool) {
        %a_high: i32 = shl %a, i32 16
        %a_signed: i32 = ashr %a_high, i32 16
        %b_high: i32 = shl %b, i32 16
        %b_signed: i32 = ashr %b_high, i32 16
        %less: bool = slt %a_signed, %b_signed
        ret %less
      })");
}

using Wide = __uint128_t;
using SignedWide = __int128_t;

std::uint64_t low(Wide value) { return static_cast<std::uint64_t>(value); }
std::uint64_t high(Wide value) { return static_cast<std::uint64_t>(value >> 64); }

/// Compares the instruction with the host, on operands whose carries cross the two halves.
void expect_wide(const std::string& instruction, Wide (*on_host)(Wide, Wide)) {
  const ir::Module module = translated(R"(
      define i128 @f(i128 %a, i128 %b) {
        %count = and i128 %b, 127
        %r = )" + instruction + R"(
        ret i128 %r
      })");
  constexpr Wide one = 1;
  constexpr std::array<Wide, 7> operands{
      1, 63, (one << 64) - 1, (one << 64) + 64, (one << 100) + 77, (one << 127) + 1, ~Wide{0}};
  for (const Wide a : operands) {
    for (const Wide b : operands) {
      EXPECT_THAT(results_of(module, {low(a), high(a), low(b), high(b)}),
                  ElementsAre(low(on_host(a, b)), high(on_host(a, b))))
          << instruction << " with " << high(a) << ':' << low(a) << " and " << high(b) << ':'
          << low(b);
    }
  }
}

TEST(TranslateWideIntegers, CarryBetweenTheirHalves) {
  expect_wide("add i128 %a, %b", [](Wide a, Wide b) { return a + b; });
  expect_wide("sub i128 %a, %b", [](Wide a, Wide b) { return a - b; });
  expect_wide("mul i128 %a, %b", [](Wide a, Wide b) { return a * b; });
}

TEST(TranslateWideIntegers, ShiftAcrossTheirHalves) {
  expect_wide("shl i128 %a, %count", [](Wide a, Wide b) { return a << b % 128; });
  expect_wide("lshr i128 %a, %count", [](Wide a, Wide b) { return a >> b % 128; });
  expect_wide("ashr i128 %a, %count",
              [](Wide a, Wide b) { return Wide(SignedWide(a) >> b % 128); });
}

TEST(TranslateWideIntegers, DivideWithNoBuiltin) {
  expect_wide("udiv i128 %a, %b", [](Wide a, Wide b) { return a / b; });
  expect_wide("srem i128 %a, %b",
              [](Wide a, Wide b) { return Wide(SignedWide(a) % SignedWide(b)); });
}

TEST(TranslateWideIntegers, CompareTheirHighHalvesFirst) {
  expect_wide("call i128 @llvm.umin.i128(i128 %a, i128 %b)",
              [](Wide a, Wide b) { return a < b ? a : b; });
  expect_wide("call i128 @llvm.smin.i128(i128 %a, i128 %b)",
              [](Wide a, Wide b) { return SignedWide(a) < SignedWide(b) ? a : b; });
}

TEST(TranslateFloats, AnUnorderedComparisonNegatesAnOrderedOne) {
  expect_translation(R"(
      define i1 @f(float %a, float %b) {
        %r = fcmp ule float %a, %b
        ret i1 %r
      })",
                     R"(
      function @f(%a: f32, %b: f32) -> (bool) {
        %greater: bool = flt %b, %a
        %r: bool = bit_xor %greater, true
        ret %r
      })");
}

}  // namespace
}  // namespace kiln::testing
