#include "passes/workarounds/shifted_negations.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace kiln::testing;

TEST(RespellShiftedNegations, HidesTheZero) {
  expect_rewrite(respell_shifted_negations, R"(
      function @f(%x: i32) -> (i32) {
        %negated: i32 = sub i32 0, %x
        %r: i32 = ashr %negated, i32 8
        ret %r
      })",
                 R"(
      function @f(%x: i32) -> (i32) {
        %unused: i32 = sub i32 0, %x
        %zero: i32 = opaque_zero
        %negated: i32 = sub %zero, %x
        %r: i32 = ashr %negated, i32 8
        ret %r
      })");
}

TEST(RespellShiftedNegations, LeavesOtherShifts) {
  expect_unchanged(respell_shifted_negations, R"(
      function @f(%x: i32, %count: i32) -> (i32, i32, i32) {
        %negated: i32 = sub i32 0, %x
        %left: i32 = shl %negated, i32 8
        %variable: i32 = lshr %negated, %count
        %difference: i32 = sub i32 1, %x
        %right: i32 = lshr %difference, i32 8
        ret %left, %variable, %right
      })");
}

}  // namespace
}  // namespace kiln::passes
