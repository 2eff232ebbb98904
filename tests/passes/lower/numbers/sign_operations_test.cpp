#include "passes/lower/numbers/sign_operations.hpp"

#include "passes/optimize/remove_dead_code.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void lower(ir::Module& module) {
  lower_sign_operations(module);
  remove_dead_code(module);
}

TEST(LowerSignOperations, LeavesThoseThatFeedArithmetic) {
  expect_unchanged(lower, R"(
    entry function @f(%x: f32) -> (bool) {
      %0: f32 = fabs %x
      %1: f32 = fneg %0
      %2: bool = flt %1, %x
      ret %2
    }
  )");
}

TEST(LowerSignOperations, UsesBitsWhereANaNWouldShow) {
  expect_rewrite(lower, R"(
    entry function @f(%x: f32) -> (f32, f32) {
      %minus: f32 = fneg %x
      %root: f32 = sqrt %minus
      ret %minus, %root
    }
  )",
                 R"(
    entry function @f(%x: f32) -> (f32, f32) {
      %minus: f32 = fneg %x
      %0: i32 = bitcast %x
      %1: i32 = bit_xor %0, i32 -2147483648
      %exact: f32 = bitcast %1
      %root: f32 = sqrt %minus
      ret %exact, %root
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
