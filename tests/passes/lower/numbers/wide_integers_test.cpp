#include "passes/lower/numbers/wide_integers.hpp"

#include "passes/optimize/optimize.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void lower_and_clean(ir::Module& module) {
  lower_wide_integers(module, /*has_high_product=*/false);
  testing::run_passes(clean_up, module);
}

TEST(LowerWideIntegers, PassesHalvesBetweenFunctions) {
  expect_rewrite(lower_and_clean, R"(
    function @f(%a: i64, %b: i64) -> (i64) {
      %sum: i64 = add %a, %b
      ret %sum
    }
  )",
                 R"(
    function @f(%al: i32, %ah: i32, %bl: i32, %bh: i32) -> (i32, i32) {
      %low: i32 = add %al, %bl
      %highs: i32 = add %ah, %bh
      %carries: bool = ult %low, %bl
      %carry: i32 = select %carries, i32 1, i32 0
      %high: i32 = add %highs, %carry
      ret %low, %high
    }
  )");
}

TEST(LowerWideIntegers, LeavesNothingOfAHighHalfThatOnlyALoopUses) {
  expect_rewrite(lower_and_clean, R"(
    function @f(%n: i32, %stride: i32) -> (i32) {
      %wide: i64 = sext %stride
      %step: i64 = mul %wide, i64 12
      %result: i32 = loop ^0 i64 0 (%at: i64) {
        %word: i32 = low_word %at
        %done: bool = ult %n, %word
        %next: i64 = add %at, %step
        if_else ^1 %done { exit ^0 %word } { repeat ^0 %next }
        unreachable
      }
      ret %result
    }
  )",
                 R"(
    function @f(%n: i32, %stride: i32) -> (i32) {
      %step: i32 = mul %stride, i32 12
      %result: i32 = loop ^0 i32 0 (%at: i32) {
        %done: bool = ult %n, %at
        %next: i32 = add %at, %step
        if_else ^1 %done { exit ^0 %at } { repeat ^0 %next }
        unreachable
      }
      ret %result
    }
  )");
}

TEST(LowerWideIntegers, KnownBitsSpareCarriesAndHighProducts) {
  expect_rewrite(lower_and_clean, R"(
    function @f(%a: i32, %b: i32) -> (i64) {
      %x: i32 = lshr %a, i32 17
      %y: i32 = lshr %b, i32 16
      %product: i64 = umul_wide %x, %y
      %sum: i64 = add %product, i64 4294967297
      ret %sum
    }
  )",
                 R"(
    function @f(%a: i32, %b: i32) -> (i32, i32) {
      %x: i32 = lshr %a, i32 17
      %y: i32 = lshr %b, i32 16
      %product: i32 = mul %x, %y
      %sum: i32 = add %product, i32 1
      ret %sum, i32 1
    }
  )");
}

TEST(LowerWideIntegers, ComparesAnIntWithASizeInTwoStepsThatDependOnIt) {
  expect_rewrite(lower_and_clean, R"(
    function @f(%i: i32, %size: i64) -> (bool) {
      %wide: i64 = sext %i
      %inside: bool = slt %wide, %size
      ret %inside
    }
  )",
                 R"(
    function @f(%i: i32, %low: i32, %high: i32) -> (bool) {
      %sign: i32 = ashr %low, i32 31
      %fits: bool = eq %sign, %high
      %above: bool = sle i32 0, %high
      %less: bool = slt %i, %low
      %inside: bool = select %fits, %less, %above
      ret %inside
    }
  )");
}

TEST(LowerWideIntegers, FindsTheSignInTheHighHalf) {
  expect_rewrite(
      lower_and_clean, "function @f(%x: i64) -> (bool) { %0: bool = slt %x, i64 0 \n ret %0 }",
      "function @f(%low: i32, %high: i32) -> (bool) { %0: bool = slt %high, i32 0 \n ret %0 }");
}

TEST(NarrowDivisions, TakesOperandsThatFit) {
  const auto narrow_and_clean = [](ir::Module& module) {
    narrow_divisions(module);
    testing::run_passes(clean_up, module);
  };
  expect_rewrite(narrow_and_clean, R"(
    function @f(%a: i32, %b: i32) -> (i64) {
      %x: i64 = zext %a
      %y: i64 = zext %b
      %rest: i64 = srem %x, %y
      ret %rest
    }
  )",
                 R"(
    function @f(%a: i32, %b: i32) -> (i64) {
      %narrow: i32 = urem %a, %b
      %rest: i64 = zext %narrow
      ret %rest
    }
  )");
  expect_unchanged(narrow_divisions, R"(
    function @f(%a: i32, %b: i32) -> (i64) {
      %x: i64 = sext %a
      %y: i64 = zext %b
      %quotient: i64 = sdiv %x, %y
      ret %quotient
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
