#include "passes/lower/numbers/wide_multiplies.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

TEST(FormWideMultiplies, TakesExtensionsConstantsAndShifts) {
  expect_rewrite(form_wide_multiplies, R"(
    function @f(%a: i32, %b: i32) -> (i64, i64, i64) {
      %sa: i64 = sext %a
      %sb: i64 = sext %b
      %za: i64 = zext %a
      %0: i64 = mul %sa, %sb
      %1: i64 = mul %sa, i64 -12
      %2: i64 = shl %za, i32 31
      ret %0, %1, %2
    }
  )",
                 R"(
    function @f(%a: i32, %b: i32) -> (i64, i64, i64) {
      %sa: i64 = sext %a
      %sb: i64 = sext %b
      %za: i64 = zext %a
      %0: i64 = smul_wide %a, %b
      %1: i64 = smul_wide %a, i32 -12
      %2: i64 = umul_wide %a, i32 -2147483648
      ret %0, %1, %2
    }
  )");
}

TEST(FormWideMultiplies, LeavesFactorsThatDoNotFit) {
  expect_unchanged(form_wide_multiplies, R"(
    function @f(%a: i32) -> (i64, i64, i64) {
      %sa: i64 = sext %a
      %za: i64 = zext %a
      %0: i64 = mul %sa, %za
      %1: i64 = mul %za, i64 -12
      %2: i64 = shl %sa, i32 31
      ret %0, %1, %2
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
